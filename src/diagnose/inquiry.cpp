#include "diagnose/inquiry.h"

#include <fmt/format.h>

#include "loader/search_list.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

ObjectId Inquiry::target() const {
    if (launch.opens.empty()) return process.objects.empty() ? no_object : main_program;
    return process.stages.empty() ? no_object : process.requests[process.stages.back().request].object;
}

bool Inquiry::is_preloaded(ObjectId id) const {
    return process[id].request != no_request && process.requests[process[id].request].purpose == Purpose::preload;
}

std::string Inquiry::name(ObjectId id) const {
    return process[id].path.empty() ? "the program" : std::string(base_name(process[id].path));
}

FilePointer Inquiry::usable_library(const std::string& path) const {
    const FilePointer file = loader.store().peek(files(), path).or_empty();
    if (!file || !file->elf || file->elf->is_program() || file->elf->dynamic().entries().empty()) return nullptr;
    if (!file->elf->architecture().suits(runtime().architecture)) return nullptr;
    return libc_of(*file->elf).value_or(runtime().libc) == runtime().libc ? file : nullptr;
}

std::vector<SearchEntry> search_entries(const Inquiry& inquiry) {
    std::vector<SearchEntry> entries;
    const auto add = [&](ObjectId owner, std::string_view list, const std::string& origin) {
        if (list.empty()) return;
        for (const std::string_view text : split(list, owner == no_object ? ":;" : ":"))
            entries.push_back({owner, text, text.empty() ? "." : with_origin(text, origin)});
    };
    add(no_object, inquiry.variable("LD_LIBRARY_PATH"), inquiry.process[main_program].origin);
    for (ObjectId id = 0; id < inquiry.process.objects.size(); ++id)
        add(id, inquiry.process[id].elf().search_path(), inquiry.process[id].origin);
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
    }
    return {};
}

std::string_view rule_of(const Inquiry& inquiry, ObjectId id) {
    const Object& object = inquiry.process[id];
    if (!inquiry.is_preloaded(id)) return name_of(object.via);
    return contains(split_words(inquiry.variable("LD_PRELOAD"), " :\t\n"), object.name) ? "LD_PRELOAD"
                                                                                        : "ld.so.preload";
}

std::string describe_rule(const Inquiry& inquiry, const Attempt& attempt) {
    switch (attempt.via) {
        case Via::path:
        case Via::interpreter: return "its path";
        case Via::library_path: return "LD_LIBRARY_PATH";
        case Via::rpath:
        case Via::runpath: return fmt::format("the {} of {}", name_of(attempt.via), inquiry.name(attempt.owner));
        case Via::cache: return inquiry.runtime().cache_path;
        case Via::default_directory: return "the loader's default directories";
        case Via::path_file: return inquiry.runtime().path_file;
    }
    return {};
}

}  // namespace libdoctor
