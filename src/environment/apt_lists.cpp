#include "environment/apt_lists.h"

#include "environment/records.h"
#include "format/packages/archive_module.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Takes a list in pieces, and keeps the name that starts each entry.
class AptListReader {
public:
    explicit AptListReader(std::set<std::string, std::less<>>& names) : names_(names) {}

    void take(std::string_view piece) {
        constexpr size_t longest_line = 256;
        constexpr std::string_view label = "Package: ";  // Its first letter is rare, and so it is found quickly.
        text_ += piece;
        std::string_view rest = text_;
        for (size_t at = rest.find(label, 1); at != std::string_view::npos; at = rest.find(label, 1)) {
            const size_t end = rest.find('\n', at);
            if (end == std::string_view::npos) break;
            if (rest[at - 1] == '\n')
                names_.emplace_hint(names_.end(), rest.substr(at + label.size(), end - at - label.size()));
            rest.remove_prefix(end);
        }
        text_.erase(0, text_.size() - std::min(rest.size(), longest_line));
    }

private:
    std::set<std::string, std::less<>>& names_;
    std::string text_ = "\n";
};

}  // namespace

std::set<std::string, std::less<>> read_apt_lists(const FileTree& files) {
    constexpr size_t piece_size = 1U << 16U;
    std::set<std::string, std::less<>> names;
    for (const std::string& path : files.glob("/var/lib/apt/lists/*_Packages*")) {
        const MappedFile list = map_record(files, path);
        AptListReader reader(names);
        if (path.ends_with("_Packages")) {
            for (size_t at = 0; at < list.bytes().size(); at += piece_size)
                reader.take(list.bytes().substr(at, piece_size));
            continue;
        }
        try {
            archive_module().decompress(list.bytes(), uint64_t{1} << 30U,
                                        [&](std::string_view piece) { reader.take(piece); });
        } catch (const MissingModule&) {
            return {};  // Part of the lists would pass for all that there is.
        }
    }
    return names;
}

}  // namespace libdoctor
