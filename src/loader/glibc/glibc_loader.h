#pragma once

#include <forward_list>
#include <unordered_set>

#include "loader/elf/elf_loader.h"
#include "loader/glibc/glibc_memo.h"
#include "loader/glibc/lookup.h"
#include "loader/glibc/paths.h"
#include "loader/glibc/static_tls.h"

namespace libdoctor {

/// glibc's ld.so. search.cpp finds the files, and link.cpp checks and binds them.
class GlibcLoader final : public ElfLoader {
public:
    GlibcLoader(const Launch& launch, const Machine& machine, FileStore& store, GlibcMemo& memo, Process& process);

private:
    /// The subdirectories that exist in a searched directory. Like glibc, the model looks only once.
    struct Directory {
        bool exists = false;
        std::vector<std::string> variants;
    };

    std::vector<std::string> preloads() const override;
    std::vector<std::string> stand_in_needs() const override;
    bool knows_filters() const override { return true; }
    void name_first_objects() override;
    void find(Request& request) override;
    void link(const Stage& stage, const std::vector<ObjectId>& fresh) override;

    // Each of these returns true when the search is over, for better or worse.
    bool search(Request& request, const std::string& name);
    bool try_rpaths(Request& request, const std::string& name);
    bool try_places(Request& request, const std::string& name, const std::vector<Place>& places);
    bool try_cache(Request& request, const std::string& name);
    bool try_file(Request& request, Attempt attempt);

    const std::vector<Place>& own_places(ObjectId id);
    const Directory& look_into(const std::string& directory);
    std::string_view tunables() const { return process_.secure ? "" : variable("GLIBC_TUNABLES"); }

    void check_versions(ObjectId id);
    void check_packed_relocations(ObjectId id);
    void check_stack(ObjectId id);
    void check_processor(ObjectId id);
    void check_opening(ObjectId id);
    void check_sanitizer(ObjectId id, const Stage& stage);
    /// False if that leaves the libraries of the start without room of their own.
    bool lay_out_thread_data(const std::vector<ObjectId>& objects);
    void reserve_thread_data(ObjectId id);

    const GlibcHwcaps& hwcaps_;
    GlibcPaths paths_;
    GlibcLookup lookup_;
    StaticTls static_tls_;
    std::string_view kernel_;
    std::vector<Place> library_path_;
    std::vector<Place> default_places_;
    std::pmr::unordered_map<ObjectId, std::vector<Place>> own_places_{&arena_};
    std::pmr::unordered_map<std::string_view, Directory> directories_{&arena_};  ///< By a Place's directory.
    std::pmr::forward_list<std::string> expanded_names_{&arena_};
    std::pmr::unordered_set<std::string_view> names_asked_for_{
        64, &arena_};  ///< Here a soname counts only once somebody has used it.
    bool stack_is_executable_ = false;
};

}  // namespace libdoctor
