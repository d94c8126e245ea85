#include <set>

#include <fmt/format.h>

#include "format/pe/edit_protocol.h"
#include "format/pe/pe_file.h"
#include "jobs/fix/rewrite.h"
#include "support/text.h"
#include "system/helper_program.h"
#include "system/module.h"

namespace libdoctor {
namespace {

std::string with_new_controls(std::string_view manifest) {
    constexpr std::string_view dependency =
        R"(<dependency><dependentAssembly><assemblyIdentity type="win32" name="Microsoft.Windows.Common-Controls" )"
        R"(version="6.0.0.0" processorArchitecture="*" publicKeyToken="6595b64144ccf1df" language="*"/>)"
        "</dependentAssembly></dependency>";
    if (manifest.empty())
        manifest = R"(<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0"></assembly>)";
    const size_t end = manifest.rfind("</assembly>");
    if (end == std::string_view::npos) throw RewriteError("its manifest has a form that cannot be edited");
    return fmt::format("{}{}</assembly>", manifest.substr(0, end), dependency);
}

bool has_same_symbols(const PeFile& one, const PeFile& other) {
    const auto names_of = [](const PeFile& file) {
        std::multiset<std::string_view> names;
        for (const Reference& each : file.references()) names.insert(each.name.text());
        for (const Definition& each : file.exports()) names.insert(each.name);
        return names;
    };
    return names_of(one) == names_of(other);
}

}  // namespace

Rewritten rewrite_pe(const OpenedFile& file, const Edits& edits) {
    const PeFile& original = *pe_of(file);
    if (edits.search_path || !edits.added_needs.empty()) throw RewriteError("a Windows file has no search path");
    if (original.is_signed()) throw RewriteError("it is signed, and an edit would break its signature");
    std::string request;
    const auto add = [&](PeEditField field, const std::string& value) {
        request += static_cast<char>(field) + value + '\0';
    };
    for (const auto& [old_name, new_name] : edits.renamed_needs) {
        add(PeEditField::old_name, old_name);
        add(PeEditField::new_name, new_name);
    }
    if (edits.needs_new_controls) add(PeEditField::manifest, with_new_controls(original.manifest()));
    try {
        std::string bytes =
            HelperProgram("pe", "editing a Windows file").call((request + '\0').append(file.bytes())).value_or("");
        if (!has_same_symbols(original, PeFile(bytes))) throw Malformed("its symbols differ");
        return {std::move(bytes)};
    } catch (const MissingModule&) {
        throw RewriteError("this build of libdoctor cannot edit Windows files. That needs a Linux build with LIEF");
    } catch (const Malformed&) {
        throw RewriteError("it could not be edited without damage");
    }
}

}  // namespace libdoctor
