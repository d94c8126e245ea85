#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <cerrno>
#include <memory>
#include <utility>

#include "format/packages/archive_module.h"
#include "system/standard/utf8_locale.h"

namespace libdoctor {
namespace {

std::string text_of(const char* text) { return text == nullptr ? "" : text; }

ArchiveEntry describe(archive_entry* raw) {
    const char* name = Utf8Locale::exists ? nullptr : archive_entry_pathname_utf8(raw);
    ArchiveEntry entry{.path = text_of(name == nullptr ? archive_entry_pathname(raw) : name),
                       .link = text_of(archive_entry_hardlink(raw)),
                       .mode = archive_entry_perm(raw),
                       .stated_size = static_cast<uint64_t>(archive_entry_size(raw))};
    if (!entry.link.empty()) {
        entry.kind = ArchiveEntry::Kind::hard_link;
    } else if (archive_entry_filetype(raw) == AE_IFLNK) {
        entry.kind = ArchiveEntry::Kind::symlink;
        entry.link = text_of(archive_entry_symlink(raw));
    } else if (archive_entry_filetype(raw) == AE_IFDIR) {
        entry.kind = ArchiveEntry::Kind::directory;
    } else if (archive_entry_filetype(raw) == AE_IFREG || archive_entry_filetype(raw) == 0) {
        entry.kind = ArchiveEntry::Kind::file;  // Older releases give no type to an ar member whose mode has none.
    }
    return entry;
}

/// Hands the bytes to libarchive, and notes when it asks for more than there are.
struct Input {
    std::string_view bytes;
    size_t position = 0;
    bool ran_out = false;

    static la_ssize_t read(archive* /*reader*/, void* self, const void** piece) {
        Input& input = *static_cast<Input*>(self);
        const std::string_view rest = input.bytes.substr(std::exchange(input.position, input.bytes.size()));
        input.ran_out = input.ran_out || rest.empty();
        *piece = rest.data();
        return std::ssize(rest);
    }

    static la_int64_t seek(archive* /*reader*/, void* self, la_int64_t offset, int whence) {
        Input& input = *static_cast<Input*>(self);
        if (whence != SEEK_SET)
            offset += static_cast<la_int64_t>(whence == SEEK_END ? input.bytes.size() : input.position);
        if (offset < 0 || offset > std::ssize(input.bytes)) return ARCHIVE_FAILED;
        input.position = static_cast<size_t>(offset);
        return offset;
    }
};

ArchiveFault for_each_entry(std::string_view bytes, const std::function<void(const ArchiveEntry&)>& visit) {
    // libarchive converts names to the thread's character set, and drops those that it cannot.
    [[maybe_unused]] const Utf8Locale locale;
    const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
    // Only these: some of the other filters start outside programs.
    for (const auto enable :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_lzma, archive_read_support_filter_zstd, archive_read_support_filter_rpm,
          archive_read_support_format_tar, archive_read_support_format_zip_seekable, archive_read_support_format_ar,
          archive_read_support_format_cpio, archive_read_support_format_empty})
        enable(reader.get());
    Input input{bytes};
    archive_read_set_seek_callback(reader.get(), Input::seek);
    bool failed = archive_read_open(reader.get(), &input, nullptr, Input::read, nullptr) != ARCHIVE_OK;
    // To tell the format it looks far ahead, and so runs out of a small archive that is whole.
    input.ran_out = input.ran_out && failed && archive_errno(reader.get()) != EILSEQ;
    // A zip file is known by its end, so one that has lost that looks like no archive at all.
    if (failed && archive_errno(reader.get()) == EILSEQ && !bytes.starts_with("PK"))
        return {.reason = "it holds no tar, zip, ar or cpio archive", .is_unknown = true};

    std::array<char, 1U << 16U> piece{};
    archive_entry* raw = nullptr;
    while (!failed) {
        const int status = archive_read_next_header(reader.get(), &raw);
        if (status == ARCHIVE_EOF) return {};
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) break;
        if (archive_entry_is_encrypted(raw) != 0) return {.reason = "it is encrypted", .is_unknown = true};
        ArchiveEntry entry = describe(raw);
        entry.read = [&]() -> std::string_view {
            const la_ssize_t size = archive_read_data(reader.get(), piece.data(), piece.size());
            failed = failed || size < 0;
            return {piece.data(), failed ? 0 : static_cast<size_t>(size)};
        };
        visit(entry);
    }
    const std::string reason = text_of(archive_error_string(reader.get()));
    return {reason.empty() ? "it ends too early" : reason, input.ran_out || reason.empty()};
}

void decompress(std::string_view bytes, uint64_t most, const std::function<void(std::string_view)>& take) {
    const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
    // A filter that does not answer ARCHIVE_OK would start an outside program.
    for (const auto enable :
         {archive_read_support_filter_gzip, archive_read_support_filter_xz, archive_read_support_filter_zstd,
          archive_read_support_filter_lz4, archive_read_support_filter_bzip2, archive_read_support_format_raw})
        if (enable(reader.get()) != ARCHIVE_OK) return;
    archive_entry* entry = nullptr;
    if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK ||
        archive_read_next_header(reader.get(), &entry) != ARCHIVE_OK)
        return;
    std::array<char, 1U << 16U> piece{};
    for (uint64_t total = 0; total < most;) {
        const la_ssize_t size = archive_read_data(reader.get(), piece.data(), piece.size());
        if (size <= 0) return;
        take({piece.data(), static_cast<size_t>(size)});
        total += static_cast<uint64_t>(size);
    }
}

}  // namespace
}  // namespace libdoctor

extern "C" [[gnu::visibility("default")]] const libdoctor::ArchiveModule libdoctor_module{libdoctor::for_each_entry,
                                                                                          libdoctor::decompress};
