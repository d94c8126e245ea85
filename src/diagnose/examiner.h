#pragma once

#include "diagnose/draft.h"
#include "diagnose/inquiry.h"
#include "diagnose/surroundings.h"
#include "diagnose/target.h"
#include "format/package_lists.h"

namespace libdoctor {

struct Examination {
    TargetReport report;
    std::vector<Repair> repairs;  ///< For its errors.
};

/// A target as the model has loaded it, before any judgement.
struct Loaded {
    Target target;
    Process process;
    const HostKind* plugin_of = nullptr;
};

/// Judges targets under one set of settings. What it reads for one target serves the next. Safe from several threads.
class Examiner {
public:
    /// Throws Error if the settings make no sense.
    explicit Examiner(const Settings& settings) : Examiner(settings, Site(settings)) {}
    Examiner(Settings settings, Site site);

    /// With a `question`, the report also says what there is to know about that symbol or library.
    TargetReport examine(const std::string& word, const std::string& question = {}) {
        return judge(load(resolve(word)), question).report;
    }

    // The steps of examine, for a caller who has more to try in between.
    Target resolve(const std::string& word) { return resolve_target(word, settings_, site_, loader_); }
    /// A plugin that cannot be opened by itself is loaded in its host, if that can be found.
    Loaded load(Target target);
    Examination judge(const Loaded& loaded, const std::string& question = {});

    /// Tries the drafts' fixes, and names the packages.
    std::vector<Finding> settle(const Inquiry& inquiry, Drafts drafts);

    const Settings& settings() const { return settings_; }
    const Site& site() const { return site_; }
    Loader& loader() { return loader_; }
    Surroundings& surroundings() { return surroundings_; }

private:
    std::vector<std::string> search_directories() const;
    Examination judge_slice(const Loaded& loaded, const std::string& question);
    void move_into_host(Loaded& loaded, ObjectId plugin);

    Settings settings_;
    Site site_;
    Loader loader_;
    Surroundings surroundings_;
    PackageRecords packages_;
};

}  // namespace libdoctor
