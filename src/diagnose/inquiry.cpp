#include "diagnose/inquiry.h"

#include <array>

#include <fmt/format.h>

#include "loader/search_list.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

ObjectId Inquiry::target() const {
    if (launch.opens.empty()) return process.objects.empty() ? no_object : main_program;
    return process.stages.empty() ? no_object : process.last_open().object;
}

bool Inquiry::is_preloaded(ObjectId id) const {
    return process[id].request != no_request &&
           contains(std::array{Purpose::preload, Purpose::insert}, process.requests[process[id].request].purpose);
}

bool Inquiry::is_provided(std::string_view library) const {
    return std::ranges::any_of(launch.provided, [&](const std::string& pattern) {
        return matches(base_name(library), pattern) || library_stem(library) == pattern;
    });
}

std::string Inquiry::name(ObjectId id) const {
    return process[id].path.empty() ? "the program" : std::string(base_name(process[id].path));
}

BinaryPointer Inquiry::usable_library(const std::string& path) const {
    // A Mach-O file's symbols are too dear to read twice, so it is kept.
    const FilePointer file =
        (launch.is_macos() ? loader.store().open(files(), path) : loader.store().peek(files(), path)).or_empty();
    const Binary* binary = file ? file->binary_for(runtime().architecture) : nullptr;
    if (binary == nullptr || binary->is_program()) return nullptr;
    const bool is_usable = file->elf ? !file->elf->dynamic().entries().empty() &&
                                           libc_of(*file->elf).value_or(runtime().libc) == runtime().libc
                                     : !binary->soname().empty();
    return is_usable ? BinaryPointer(file, binary) : nullptr;
}

std::vector<SearchEntry> search_entries(const Inquiry& inquiry) {
    std::vector<SearchEntry> entries;
    const auto add = [&](ObjectId owner, std::string_view text) {
        const bool is_programs =
            owner == no_object || (text.starts_with("@executable_path") && !inquiry.launch.program.empty());
        entries.push_back({owner, text,
                           text.empty() ? "."
                                        : with_origin(inquiry.launch, text,
                                                      inquiry.process[is_programs ? main_program : owner].origin)});
    };
    if (const std::string_view list = inquiry.variable(inquiry.launch.library_path_variable()); !list.empty())
        for (const std::string_view text : split(list, ":;")) add(no_object, text);
    for (ObjectId id = 0; id < inquiry.process.objects.size(); ++id)
        for (const std::string_view text : inquiry.process[id].binary->search_entries()) add(id, text);
    return entries;
}

std::string_view name_of(Via via) {
    switch (via) {
        case Via::path: return "path";
        case Via::interpreter: return "interpreter";
        case Via::rpath: return "RPATH";
        case Via::library_path: return "LD_LIBRARY_PATH";
        case Via::runpath: return "RUNPATH";
        case Via::cache: return "cache";
        case Via::default_directory: return "default";
        case Via::path_file: return "path-file";
        case Via::lc_rpath: return "LC_RPATH";
        case Via::dyld_path: return "DYLD_LIBRARY_PATH";
        case Via::dyld_fallback: return "DYLD_FALLBACK_LIBRARY_PATH";
        case Via::shared_cache: return "system";
    }
    return {};
}

std::string_view rule_of(const Inquiry& inquiry, ObjectId id) {
    const Object& object = inquiry.process[id];
    if (!inquiry.is_preloaded(id)) return name_of(object.via);
    const std::string_view variable = inquiry.launch.preload_variable();
    return has_part(inquiry.variable(variable), object.name) ? variable : "ld.so.preload";
}

std::string describe_rule(const Inquiry& inquiry, const Attempt& attempt) {
    switch (attempt.via) {
        case Via::path:
        case Via::shared_cache:
        case Via::interpreter: return "its path";
        case Via::dyld_path:
        case Via::dyld_fallback:
        case Via::library_path: return std::string(name_of(attempt.via));
        case Via::lc_rpath:
        case Via::rpath:
        case Via::runpath: return fmt::format("the {} of {}", name_of(attempt.via), inquiry.name(attempt.owner));
        case Via::cache: return inquiry.runtime().cache_path;
        case Via::default_directory: return "the loader's default directories";
        case Via::path_file: return inquiry.runtime().path_file;
    }
    return {};
}

}  // namespace libdoctor
