#include "diagnose/android/android.h"

#include <fmt/format.h>

#include "diagnose/android/levels.h"
#include "diagnose/core/unresolved.h"
#include "diagnose/files/files.h"
#include "format/elf/elf_file.h"
#include "loader/android/api_levels.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

class LibraryCheck {
public:
    LibraryCheck(const Context& context, ObjectId id, Diagnosis& result)
        : context_(context),
          app_(context.launch.app),
          id_(id),
          file_(*elf_of(*context.process[id].file)),
          result_(result) {}

    void run() {
        const std::vector<std::string_view> needed = file_.needed_names();
        if (std::ranges::any_of(
                needed, [](std::string_view name) { return matches_any(name, "libc.so.6 ld-linux* libc.musl-*"); })) {
            add(Code::not_loadable, Cause::other_libc, "was built for Linux with glibc or musl, and not for Android")
                .advise(FixKind::rebuild, "Rebuild it with the NDK");
            return;
        }
        bool has_all = true;
        for (const ObjectId member : closure_of(context_.process, id_))
            for (const RequestId need : context_.process[member].needs)
                has_all = has_all && context_.process.requests[need].object != no_object;
        for (const RequestId need : context_.process[id_].needs)
            if (const Request& request = context_.process.requests[need];
                request.object == no_object && request.refused() == nullptr)
                add_missing(request.name);
        if (has_all) add_undefined();
        add_too_new();
        add_refusals();
    }

private:
    Draft& add(Code code, Cause cause, std::string_view predicate, Severity severity = Severity::error) {
        return result_.drafts.emplace_back(Finding{.code = code,
                                                   .cause = cause,
                                                   .severity = severity,
                                                   .file = context_.process[id_].path,
                                                   .message = fmt::format("{} {}", context_.name(id_), predicate)});
    }

    void add_missing(const std::string& name) {
        const std::string beside = join_path(context_.process[id_].origin, base_name(name));
        const std::string_view abi = base_name(context_.process[id_].origin);
        if (context_.is_provided_by_user(name) || (!app_.is_whole && !has_slash(name))) {
            add_once(result_.provided, name);
            return;
        }
        Cause cause = is_private_to_android(name) ? Cause::private_library : Cause::absent;
        if (has_slash(name)) cause = Cause::build_path;
        Draft& draft =
            add(Code::library_not_found, cause, fmt::format("needs {}, which is not in the app for {}", name, abi));
        draft.finding.library = name;
        draft.finding.loader_says = fmt::format("dlopen failed: library \"{}\" not found", name);
        if (cause == Cause::build_path) {
            draft.explain(
                "The linker records the path of a library that has no soname, and that path does not exist on a "
                "device.");
            if (context_.files().is_file(beside)) draft.relate(beside, Role::candidate);
            draft.propose({.summary = fmt::format(
                               "Relink {} with a soname. In CMake, you can instead set IMPORTED_NO_SONAME on it",
                               base_name(name)),
                           .flags = "-Wl,-soname," + shell_word(base_name(name))});
        } else if (cause == Cause::private_library) {
            draft.explain("Devices have such a library, but hide it from apps that target API level 24 or later.");
            draft.advise(FixKind::rebuild, "Use only the NDK's libraries, or build your own copy and package it");
        } else if (name == "libc++_shared.so") {
            draft.explain("It is the NDK's C++ runtime, and not a part of Android.");
            draft.propose(
                {.summary = "Make Gradle package it, with this among the arguments of externalNativeBuild.cmake",
                 .flags = "-DANDROID_STL=c++_shared"});
            draft.propose({.summary = "Or, if the app has only one C++ library, link the runtime statically",
                           .flags = "-DANDROID_STL=c++_static"});
        } else {
            draft.advise(
                FixKind::rebuild,
                fmt::format("Put it into src/main/jniLibs/{}, or link to it as an IMPORTED target in CMake", abi));
            if (!matches(name, "lib*.so"))
                draft.explain("Android only installs libraries whose names start with lib and end in .so.");
        }
    }

    void add_undefined() {
        const OpenSymbols open = open_symbols(context_.process, id_);
        if (open.empty()) return;
        const bool is_of_runtime = contains(file_.needed_names(), "libc++_shared.so") &&
                                   std::ranges::any_of(open, [](const OpenSymbol& symbol) {
                                       return matches_any(symbol.name(), "*__ndk1* __*");
                                   });
        Draft& draft =
            add(Code::undefined_symbol, is_of_runtime ? Cause::removed : Cause::unknown,
                fmt::format("uses {}, which no library of the app defines", mention(open[0].name(), open.size())));
        draft.finding.symbols = describe_symbols(file_, open);
        draft.finding.loader_says = fmt::format("dlopen failed: cannot locate symbol \"{}\"", open[0].name());
        if (is_of_runtime) draft.relate(join_path(context_.process[id_].origin, "libc++_shared.so"), Role::provider);
        draft.advise(
            FixKind::rebuild,
            is_of_runtime
                ? "Package the libc++_shared.so of the newest NDK that built any of the libraries, and set ndkVersion "
                  "to that"
                : "Link it to the library that defines them, or package the release that it was built against");
    }

    void add_too_new() {
        // No device runs 64-bit code below level 21.
        const unsigned oldest = std::max(app_.min_level, file_.architecture().wide ? 21U : 0U);
        std::vector<LevelNeed> needs = level_needs(context_.process, id_);
        std::erase_if(needs, [&](const LevelNeed& need) { return need.level <= oldest; });
        if (needs.empty() || app_.min_level <= 1) return;
        std::vector<std::string> names;
        for (const LevelNeed& need : needs) names.push_back(need.what);
        Draft& draft =
            add(Code::policy_violation, Cause::minimum_os,
                fmt::format("needs API level {}, but the minimum level is {}", needs[0].level, app_.min_level));
        draft.explain(fmt::format("Older devices lack {}.", listed(names)));
        for (const LevelNeed& need : needs)
            if (need.symbol != nullptr)
                draft.finding.symbols.push_back(describe_symbol(file_, need.what, file_.version_of(*need.symbol)));
        draft.propose({.summary = "Rebuild it for the app's minimum level",
                       .flags = fmt::format("-DANDROID_PLATFORM=android-{}", app_.min_level)});
        draft.advise(FixKind::rebuild, fmt::format("Or raise minSdk to {} in build.gradle", needs[0].level));
    }

    /// A rule that starts at a target level is an error from there on, and else a warning.
    Severity from_target(unsigned level) const {
        return app_.target_level >= level ? Severity::error : Severity::warning;
    }

    void add_refusals() {
        const bool wide = file_.architecture().wide;
        const auto any_segment = [&](auto condition) {
            return std::ranges::any_of(file_.layout().segments(), [&](const Segment& each) {
                return each.type == SegmentType::load && condition(each);
            });
        };
        if (file_.dynamic().has(Tag::text_relocations) || (file_.dynamic().value(Tag::flags).value_or(0) & 4U) != 0)
            add(Code::not_loadable, Cause::text_relocations, "has text relocations, which Android refuses",
                from_target(wide ? 0 : 23))
                .propose({.summary = "Recompile all of its code, including assembly, as position-independent",
                          .flags = "-fPIC"});
        if (wide && any_segment([&](const Segment& each) { return each.alignment < context_.platform().page_size; })) {
            Draft& draft =
                add(Code::not_loadable, Cause::page_size,
                    "is linked for 4 kB pages, and does not load on devices with 16 kB pages", from_target(35));
            draft.explain("Google Play requires 16 kB alignment from apps that target API level 35 or later.");
            draft.propose({.summary = "Relink it with this, or build it with NDK r28 or later",
                           .flags = "-Wl,-z,max-page-size=16384"});
        }
        if (any_segment([](const Segment& each) { return each.writable && each.executable; }))
            add(Code::not_loadable, Cause::platform, "has a segment that is both writable and executable",
                from_target(26))
                .advise(FixKind::rebuild, "Relink it with the NDK's default options");
        if (file_.layout().sections().empty())
            add(Code::not_loadable, Cause::platform, "has no section headers, which Android requires")
                .advise(FixKind::rebuild, "Do not remove them. The NDK's llvm-strip keeps them");
        if (file_.relocations().own_static_tls)
            add(Code::not_loadable, Cause::static_tls,
                "uses initial-exec TLS, which Android refuses in a library that is opened")
                .propose({.summary = "Recompile it with this", .flags = "-ftls-model=global-dynamic"});
    }

    const Context& context_;
    const AndroidApp& app_;
    ObjectId id_;
    const ElfFile& file_;
    Diagnosis& result_;
};

}  // namespace

Diagnosis diagnose_for_android(const Context& context) {
    Diagnosis result;
    for (const Refusal& refusal : context.process.refusals) result.drafts.push_back(refused_file(context, refusal));
    for (const ObjectId id : context.process.stages.back().members)
        if (!context.process[id].binary->is_opaque()) LibraryCheck(context, id, result).run();
    sort_by_severity(result.drafts);
    return result;
}

}  // namespace libdoctor
