#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "diagnose/core/context.h"
#include "support/memo.h"

namespace libdoctor {

/// A broken library breaks everything that loads it. Among many targets, its faults are diagnosed once, with the
/// library opened by itself, and the targets that have the same faults through it reuse that. Safe from several
/// threads.
class SharedFaults {
public:
    /// Gives the errors of the library that a launch opens, without those of its dependencies.
    using Diagnose = std::function<std::vector<Finding>(const Launch&, const Process&)>;

    struct Inherited {
        std::set<FileId> files;  ///< Their faults need no diagnosis.
        std::vector<Finding> findings;
    };

    explicit SharedFaults(std::function<bool(const FileId&)> is_target) : is_target_(std::move(is_target)) {}

    Inherited inherit(const Context& context, const Diagnose& diagnose) const;

private:
    /// The undefined symbols of one object, and the libraries that should have had them.
    struct Faults {
        std::vector<uint32_t> symbols;
        std::vector<FileId> dependencies;

        bool operator==(const Faults&) const = default;
    };

    struct Diagnosed {
        Faults faults;
        std::vector<Finding> findings;
    };

    static Faults faults_of(const Process& process, ObjectId id);

    std::function<bool(const FileId&)> is_target_;
    Memo<LaunchKey, Diagnosed, LaunchKey::Hash> diagnosed_;
};

}  // namespace libdoctor
