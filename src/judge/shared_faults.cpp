#include "judge/shared_faults.h"

#include <algorithm>

#include "diagnose/core/unresolved.h"

namespace libdoctor {
namespace {

bool has_same_cause(const Finding& one, const Finding& other) {
    return std::tie(one.code, one.cause, one.library, one.shared_cause) ==
               std::tie(other.code, other.cause, other.library, other.shared_cause) &&
           std::ranges::equal(one.related, other.related, {}, &RelatedFile::path, &RelatedFile::path);
}

/// That is one finding already, and the undefined symbols count as part of it.
bool lacks_library(const Process& process) { return std::ranges::any_of(process.requests, is_unmet); }

Launch opening_alone(const Context& context, const std::string& library) {
    Launch launch = context.launch;
    if (launch.opens.empty()) {
        launch.program.clear();
        launch.stand_in_interpreter = context.runtime().interpreter;
        launch.architecture = context.runtime().architecture;
    }
    launch.opens = {{library}};
    return launch;
}

/// A fix was tried for the library. It counts as checked for this target only if it is tried again.
void retry_fixes(const Context& context, Finding& finding) {
    for (Fix& fix : finding.fixes) {
        fix.verified = fix.verified && !fix.env.empty();
        if (!fix.verified) continue;
        Launch launch = context.launch;
        for (const auto& [variable, value] : fix.env) launch.environment.edit()[variable] = value;
        fix.verified = loads(context.loader.load(launch));
    }
}

}  // namespace

SharedFaults::Faults SharedFaults::faults_of(const Process& process, ObjectId id) {
    Faults faults;
    for (const OpenSymbol& symbol : open_symbols(process, id)) faults.symbols.push_back(symbol.reference->index);
    if (faults.symbols.empty()) return faults;
    for (const ObjectId library : direct_dependencies(process, id))
        faults.dependencies.push_back(process[library].file->status.id);
    return faults;
}

SharedFaults::Inherited SharedFaults::inherit(const Context& context, const Diagnose& diagnose) const {
    const Process& process = context.process;
    Inherited inherited;
    if (process.start != Start::dynamic || context.target() == no_object || process.secure || context.lacks_host() ||
        lacks_library(process))
        return inherited;
    for (const ObjectId id : process.stages.back().members) {
        const Faults faults = id == context.target() || id == main_program ? Faults() : faults_of(process, id);
        if (faults.symbols.empty()) continue;
        const Launch launch = opening_alone(context, context.path_of(id));
        const Diagnosed& alone = diagnosed_.get({launch}, [&] {
            const Process by_itself = context.loader.load(launch);
            const MaybeObject library = target_of(launch, by_itself);
            return library == no_object || lacks_library(by_itself)
                       ? Diagnosed()
                       : Diagnosed{faults_of(by_itself, library.value()), diagnose(launch, by_itself)};
        });
        if (alone.faults != faults || alone.findings.empty()) continue;

        const FileId file = process[id].file->status.id;
        inherited.files.insert(file);
        for (const Finding& finding : alone.findings) {
            // One finding shows the cause. The other libraries that it breaks have reports of their own.
            const auto is_same = [&](const Finding& other) { return has_same_cause(finding, other); };
            if (is_target_(file) && std::ranges::any_of(inherited.findings, is_same)) continue;
            retry_fixes(context, inherited.findings.emplace_back(finding));
        }
    }
    return inherited;
}

}  // namespace libdoctor
