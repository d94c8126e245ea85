#include "format/text/messages/translations.h"

#include <array>
#include <utility>

#include "support/text.h"

namespace libdoctor {
namespace {

/// As the catalogues of glibc 2.36 have them, in 20 languages. A message that holds a name is never translated.
constexpr auto translations = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cannot open shared object file",
     "sdílený objektový soubor nelze otevřít|Kann die Shared-Object-Datei nicht öffnen|"
     "no se puede abrir el fichero del objeto compartido|jaettua objektitiedostoa ei voi avata|"
     "Ne peut ouvrir le fichier d'objet partagé|nem nyitható meg a megosztott objektumfájl|"
     "impossibile aprire il file oggetto condiviso|共有オブジェクトファイルを開けません|"
     "동적 오브젝트 파일을 열 수 없습니다|kan gedeeld objectbestand niet openen|"
     "nie można otworzyć pliku obiektu dzielonego|impossível abrir ficheiro-objecto partilhado|"
     "não é possível abrir arquivo compartilhado|"
     "невозможно открыть разделяемый объектный файл|"
     "kan inte öppna delad objektfil|paylaşımlı nesne dosyası açılamıyor|"
     "не вдалося відкрити файл об'єктів спільного використання|"
     "không thể mở tập tin đối tượng dùng chung|无法打开共享对象文件|"
     "無法開啟共用物件"},
    {"invalid ELF header",
     "neplatný hlavička ELF|Ungültiger ELF-Header|cabecera ELF inválida|virheellinen ELF-otsikko|"
     "en-tête ELF invalide|érvénytelen ELF fejléc|intestazione ELF non valida|"
     "無効な ELF ヘッダーです|ELF 헤더가 잘못됨|ongeldige ELF-header|"
     "nieprawidłowy nagłówek ELF|cabeçalho ELF inválido|cabeçalho de ELF inválido|"
     "неверный заголовок ELF|ogiltigt ELF-huvud|geçersiz ELF başlığı|"
     "некоректний заголовок ELF|phần đầu ELF không hợp lệ|无效的 ELF 头|"
     "無效的 ELF 標頭"},
    {"file too short",
     "soubor je příliš krátký|Die Datei ist zu kurz|fichero demasiado corto|tiedosto on liian lyhyt|"
     "fichier trop court|a fájl túl rövid|file troppo corto|ファイルが小さすぎます|"
     "파일이 너무 짧습니다|bestand is te kort|plik za krótki|ficheiro muito curto|"
     "arquivo pequeno demais|файл слишком мал|fil för kort|dosya çok küçük|"
     "файл є надто коротким|tập tin quá ngắn|文件过短|檔案太小"},
    {"wrong ELF class",
     "chybná třída ELF: |falsche ELF-Klasse|clase ELF errónea|väärä ELF-luokka|"
     "mauvaise classe ELF|hibás ELF osztály|classe ELF errata|間違った ELF クラスです|"
     "ELF 클래스가 틀렸습니다|verkeerde ELF-klasse|niewłaściwa klasa ELF|classe ELF errada|"
     "неправильный класс ELF|fel ELF-klass|yanlış ELF sınıfı|"
     "помилковий клас ELF|lớp ELF không đúng|错误的 ELF 类|錯誤 ELF 類別"},
    {"cannot allocate memory in static TLS block",
     "nelze alokovat paměť uvnitř statického bloku TLS|"
     "Kein Speicher im statischen TLS-Block verfügbar|"
     "No se pudo asignar memoria en el bloque TLS estático|"
     "ne peut allouer de la mémoire dans un bloc statique TLS|"
     "impossibile allocare memoria nel blocco statico TLS|"
     "静的 TLS ブロック内にメモリを配置出来ません|"
     "정적 TLS 블럭에는 메모리를 할당할 수 없습니다|"
     "kan geen geheugen reserveren binnen statisch TLS-blok|"
     "nie można przydzielić pamięci w statycznym bloku TLS|"
     "impossível alocar memória em bloco TLS estático|"
     "não foi possível alocar memória em bloco TLS estático|"
     "невозможно выделить память в статичном блоке TLS|"
     "kan inte allokera minne i statiskt TLS-block|durağan TLS bloğunda bellek ayrılamıyor|"
     "не вдалося отримати область пам'яті у статичному блоці TLS|"
     "không thể cấp phát bộ nhớ trong khối TLS tĩnh|无法在静态 TLS 块中分配内存|"
     "無法在靜態 TLS 區塊中配置記憶體"},
    {"failed to map segment from shared object",
     "namapování segmentu ze sdíleného objektu se nepodařilo|Fehler beim Mappen des Shared Objects|"
     "fallo al asignar un segmento del objeto compartido|"
     "segmentin kartoitus jaetusta objektista epäonnistui|"
     "échec d'adressage (mapping) du segment de l'objet partagé|"
     "a szegmens leképezése meghiúsult a megosztott objektumból|"
     "mappatura del segmento dall'oggetto condiviso non riuscita|"
     "共有オブジェクトのセグメントをマップするのに失敗しました|"
     "동적 오브젝트의 세그먼트를 매핑하는 실패|"
     "kan segment van gedeeld object niet in het geheugen plaatsen|"
     "odwzorowanie segmentu z obiektu dzielonego nie powiodło się|"
     "falha ao mapear segmento de objecto partilhado|"
     "falha no mapeamento de segmento do objeto compartilhado|"
     "сбой отображения сегмента из разделяемого объекта|"
     "misslyckades att mappa segment från delat objekt|parça paylaşımlı nesneden eşleştirilemedi|"
     "не вдалося відобразити сегмент з об'єкта спільного використання|"
     "lỗi ánh xạ đoạn từ đối tượng dùng chung|无法从共享目标中映射段|"
     "從共用物件中對映區段失敗"},
});

}  // namespace

std::string in_english(std::string_view line) {
    if (!matches_any(line, "*.so*:?* *.node:?*")) return std::string(line);
    for (const auto& [english, others] : translations)
        for (const std::string_view other : split(others, "|"))
            if (has_part(line, other)) return replace_all(line, other, english);
    return std::string(line);
}

}  // namespace libdoctor
