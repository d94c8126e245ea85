// As install_name_tool does, this uses only the padding after the load commands. Making room would move the code, and
// there is no dyld at hand to witness that.
#include "jobs/fix/rewrite.h"

namespace libdoctor {
namespace {

void put_word(std::span<char> bytes, size_t offset, uint64_t value) {
    for (size_t i = 0; i < 4; ++i) bytes[offset + i] = static_cast<char>(value >> (8 * i));
}

/// A command that starts with `head` and ends in a path.
std::string path_command(std::string head, std::string_view path) {
    put_word(head, 8, head.size());
    head.append(path).resize((head.size() / 8 * 8) + 8, '\0');
    put_word(head, 4, head.size());
    return head;
}

std::string blank_command(LoadCommand kind, size_t size) {
    std::string head(size, '\0');
    put_word(head, 0, static_cast<uint32_t>(kind));
    return head;
}

std::vector<std::string> edited_commands(const MachoLayout& layout, const Edits& edits) {
    std::vector<std::string> commands;
    for (const Bytes& command : layout.commands) {
        if (kind_of(command) == LoadCommand::rpath && edits.search_path) continue;
        const auto renamed = names_a_needed_library(kind_of(command))
                                 ? edits.renamed_needs.find(std::string(path_in(command)))
                                 : edits.renamed_needs.end();
        commands.push_back(
            renamed == edits.renamed_needs.end()
                ? std::string(command.text())
                : path_command(std::string(command.text().substr(0, std::max(command.read<uint32_t>(8), 12U))),
                               renamed->second));
    }
    // At the end, so that every library keeps its ordinal.
    for (const std::string& name : edits.added_needs)
        commands.push_back(path_command(blank_command(LoadCommand::load_dylib, 24), name));
    for (const std::string& entry : edits.search_path.value_or(std::vector<std::string>()))
        commands.push_back(path_command(blank_command(LoadCommand::rpath, 12), entry));
    return commands;
}

void rewrite_slice(const MachoFile& original, const Edits& edits, std::span<char> slice) {
    const MachoLayout& layout = original.layout();
    if (!layout.signature.empty() && !original.signature().is_ad_hoc)
        throw RewriteError("an edit would break its signature, which only its maker's certificate can renew");
    const std::vector<std::string> commands = edited_commands(layout, edits);
    std::string list;
    for (const std::string& command : commands) list += command;
    if (MachoLayout::header_size + list.size() > layout.contents_start)
        throw RewriteError("there is no room for longer load commands. Link it with -headerpad_max_install_names");

    put_word(slice, 16, commands.size());
    put_word(slice, 20, list.size());
    list.resize(std::max<size_t>(list.size(), layout.bytes.read<uint32_t>(20)), '\0');
    std::ranges::copy(list, slice.subspan(MachoLayout::header_size).begin());
    if (!layout.signature.empty()) renew_page_hashes(layout, slice);
}

}  // namespace

Rewritten rewrite_macho(const OpenedFile& original, const Edits& edits) {
    std::string file = original.contents.copy(0);
    try {
        const std::vector<const MachoFile*> slices = slices_of(original);
        for (const MachoFile* slice : slices) {
            const std::string_view bytes = slice->layout().bytes.text();
            if (slice->layout().commands.empty()) continue;
            if (edits.search_path && slice->search_entries() != slices[0]->search_entries() &&
                !slices[0]->layout().commands.empty())
                throw RewriteError("its slices have different rpaths");
            rewrite_slice(
                *slice, edits,
                std::span(file).subspan(static_cast<size_t>(bytes.data() - original.bytes().data()), bytes.size()));
        }
    } catch (const Malformed& error) {
        throw RewriteError(error.what());
    }
    return {std::move(file)};
}

}  // namespace libdoctor
