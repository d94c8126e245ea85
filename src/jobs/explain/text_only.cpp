#include "jobs/explain/text_only.h"

#include <fmt/format.h>

#include "diagnose/advice/advice.h"
#include "diagnose/core/unresolved.h"
#include "environment/packages/distribution.h"
#include "format/macho/macho_file.h"
#include "format/text/messages/known_messages.h"
#include "knowledge/libraries.h"
#include "knowledge/releases.h"
#include "knowledge/symbols.h"
#include "support/demangle.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void describe_symbols(Finding& finding, const LoggedFailure& failure) {
    const auto plain = [&](std::string_view name) { return failure.is_from_dyld ? MachoFile::plain(name) : name; };
    for (const std::string& name : failure.symbols)
        finding.symbols.push_back({name, failure.version, demangle(plain(name))});
    const std::string_view first = plain(failure.symbols[0]);
    finding.message = fmt::format("{} uses {}, which nothing in that process defined", base_name(finding.file),
                                  mention(first, failure.symbols.size()));
    finding.explanation.emplace_back(
        "So the file itself was found. It lacks a library, or got another release of one than it was built for.");
    if (has_part(failure.line, "Error relocating ")) {
        finding.explanation.emplace_back(
            "These are the words of musl's loader, as on Alpine. musl lacks some functions that glibc has.");
        finding.fixes = {
            {FixKind::install,
             "Use a build for musl, or an image with glibc. If you build it, link the library that has the function"}};
    }
    if (const KnownSymbol* known = known_symbol(first)) {
        finding.explanation.emplace_back(known->story);
        if (!known->link_flag.empty())
            finding.fixes.insert(finding.fixes.begin(),
                                 {.kind = FixKind::rebuild,
                                  .summary = "Relink it with this flag, placed after the object files",
                                  .flags = std::string(known->link_flag)});
    }
    if (has_part(first, "cxx11"))
        finding.explanation.emplace_back("It was built with the new std::string (_GLIBCXX_USE_CXX11_ABI=1).");
    if (has_part(demangle(first), "std::string"))
        finding.explanation.emplace_back("It was built with the old std::string (_GLIBCXX_USE_CXX11_ABI=0).");
}

void describe_missing_library(Finding& finding, const LoggedFailure& failure, const InstalledPackages& packages) {
    finding.message = fmt::format("The loader found no {} that it could use", failure.library);
    if (failure.cause == Cause::wrong_architecture) {
        const bool is_64_bit = has_part(failure.line, "ELFCLASS64");
        if (!is_64_bit && !has_part(failure.line, "ELFCLASS32")) {
            finding.explanation.emplace_back("There is one, for another architecture.");
            return;
        }
        const auto [of_file, of_program] = is_64_bit ? std::pair(64, 32) : std::pair(32, 64);
        finding.message = fmt::format("{} is a {}-bit library, and the program is {}-bit", base_name(failure.library),
                                      of_file, of_program);
        finding.headline = fmt::format("it is {}-bit, and the program is {}-bit", of_file, of_program);
        if (base_name(finding.file) != base_name(failure.library)) finding.headline = finding.message;
        finding.fixes = {
            {FixKind::install,
             fmt::format("Use a {}-bit build of the library, or a {}-bit build of the program", of_program, of_file)}};
        return;
    }
    if (const Driver* driver = driver_of(failure.library)) {
        finding.cause = Cause::driver;
        finding.explanation.push_back(fmt::format("It comes with {}.", driver->name));
        finding.fixes = {{FixKind::install, std::string(driver->on_the_machine)},
                         {FixKind::command, std::string(driver->in_a_container)}};
        return;
    }
    finding.explanation.emplace_back(
        "The text does not show whether it is absent, off the search path, or for another architecture.");
    if (const std::string_view advice = toolkit_advice(failure.library); !advice.empty())
        finding.explanation.emplace_back(advice);
    if (has_part(failure.line, "Error loading shared library ") && !has_slash(failure.library)) {
        finding.explanation.emplace_back("These are the words of musl's loader, so that system is probably Alpine.");
        finding.fixes = {{FixKind::install, "If it is absent, install its package there",
                          "apk add " + shell_word("so:" + failure.library)}};
        return;
    }
    const FileTree& files = packages.files();
    if (SystemInstall install = install_libraries(files, packages, {failure.library}, true, "");
        !install.command.empty() && !install.is_guess)
        finding.fixes = {{FixKind::install, "If it is absent, install its package as root, on a system like this one",
                          std::move(install.command)}};
    else if (std::string command = package_search_command(files, failure.library);
             !command.empty() && !has_slash(failure.library))
        finding.fixes = {{FixKind::install, "If it is absent, this finds its package on a system like this one",
                          std::move(command)}};
}

void describe_refusal(Finding& finding, const LoggedFailure& failure) {
    const bool is_of_format = has_part(lowercase(failure.line), "exec format error");
    const bool is_of_interpreter = failure.code == Code::interpreter_not_found;
    finding.message = fmt::format("{} could not be {}", base_name(finding.file),
                                  is_of_format || is_of_interpreter ? "started" : "loaded");
    if (is_of_interpreter)
        finding.explanation = {
            "What is missing is its interpreter. Either it was built for glibc and the system has musl or no libc, as "
            "an Alpine or scratch image does, or it is a script whose #! line names no program or ends in CRLF."};
    if (is_of_format)
        finding.explanation = {
            "Either it is for another processor, as is an image that was built on an ARM Mac without --platform, or "
            "it is a script without a #! line."};
    if (has_part(failure.line, "invalid ELF header"))
        finding.explanation = {
            "It is not an ELF file. It may be for macOS or Windows, a linker script, or a pointer of Git LFS."};
    if (has_part(failure.line, "invalid ELF header") &&
        matches_any(finding.file, "*/node_modules/* *.node *-packages/* *.cpython-* *.abi3.so")) {
        finding.explanation = {
            "It is not a Linux library. That happens when packages are installed on macOS or Windows, and then copied "
            "into an image or to a server."};
        finding.fixes = {{FixKind::install,
                          "Remove the copied packages, and install them on Linux: on that system, or in a container "
                          "like it. For an image, list their folder in .dockerignore"}};
    }
    if (has_part(failure.line, "failed to map segment")) {
        finding.explanation = {
            "Usually its file system is mounted noexec, as /tmp often is, or the process has run out of memory."};
        finding.fixes = {
            {FixKind::environment,
             "If a program unpacks it there, point TMPDIR (for Java, java.io.tmpdir) to a folder where code may run"}};
    }
    if (failure.cause == Cause::page_size) {
        finding.explanation = {
            "It was linked for 4 kB memory pages, and that kernel uses larger ones, as on a Raspberry Pi 5 or an Apple "
            "processor."};
        finding.fixes = {{.kind = FixKind::rebuild,
                          .summary = "Use a newer build, or link it for larger pages",
                          .flags = "-Wl,-z,max-page-size=65536"},
                         {FixKind::install, "Or boot a kernel with 4 kB pages"}};
    }
    if (has_part(failure.line, "DT_RELR without"))
        finding.explanation = {
            "It has packed relocations, and was not linked with -z pack-relative-relocs, which marks it so."};
}

void advise_on_dyld(Finding& finding, const LoggedFailure& failure) {
    if (!failure.built_for.empty()) {
        finding.explanation = {
            fmt::format("It was built for macOS {}, which is newer than that Mac's.", failure.built_for)};
        finding.fixes = {{FixKind::install,
                          fmt::format("Upgrade to macOS {}, or use a build for an older release", failure.built_for)},
                         {FixKind::rebuild, "If you build it, lower MACOSX_DEPLOYMENT_TARGET"}};
    } else if (has_part(failure.reason, "different Team IDs")) {
        finding.fixes = {{FixKind::rebuild,
                          "Sign the program and its libraries with one identity. An ad hoc signature has no team, so "
                          "it cannot go with the hardened runtime"}};
    } else if (failure.cause == Cause::signature) {
        finding.fixes = {{FixKind::install, "Reinstall it, or sign it again with codesign"}};
    } else if (failure.cause == Cause::wrong_architecture) {
        finding.fixes = {{FixKind::install, fmt::format("Install its build for {}", failure.architecture.empty()
                                                                                        ? "the program's architecture"
                                                                                        : failure.architecture)}};
    }
}

}  // namespace

std::string subject_of(const LoggedFailure& failure) {
    for (const std::string* name :
         {&failure.opened, &failure.file, &failure.program, &failure.library, &failure.package})
        if (!name->empty()) return *name;
    return failure.qt_platform.empty() ? "the program" : fmt::format("libq{}.so", failure.qt_platform);
}

Finding finding_from_text(const LoggedFailure& failure, const InstalledPackages& packages) {
    const bool is_about_library = failure.code == Code::bad_file || failure.code == Code::not_loadable;
    Finding finding{.code = failure.code, .cause = failure.cause, .file = failure.file, .library = failure.library};
    if (finding.file.empty() || (is_about_library && !failure.library.empty()))
        finding.file = is_about_library && !failure.library.empty() ? failure.library : subject_of(failure);
    if (failure.known != nullptr && !failure.known->meaning.empty()) {
        const auto name = failure.known->name == nullptr ? &LoggedFailure::library : failure.known->name;
        finding.message = replace_all(failure.known->meaning, "{}", failure.*name);
        finding.explanation = {fmt::format("The text says: \"{}\"", failure.line)};
        finding.fixes = {{failure.known->fix_kind, std::string(failure.known->fix)}};
        return finding;
    }
    finding.loader_says = failure.line;
    if (!failure.symbols.empty()) {
        describe_symbols(finding, failure);
    } else if (failure.code == Code::version_not_found) {
        finding.message = fmt::format("{} needs {}, which {} did not have", base_name(finding.file), failure.version,
                                      failure.library);
        finding.explanation = version_history(failure.version);
        finding.explanation.emplace_back("The text does not show whether a newer copy exists on that machine.");
    } else if (failure.code == Code::library_not_found) {
        describe_missing_library(finding, failure, packages);
    } else {
        describe_refusal(finding, failure);
    }
    if (!failure.reason.empty())
        finding.explanation.insert(finding.explanation.begin(), "dyld's reason: " + failure.reason);
    if (failure.is_from_dyld) advise_on_dyld(finding, failure);
    return finding;
}

bool is_from_android(const LoggedFailure& failure) {
    return failure.known != nullptr && failure.known->host == "Android";
}

Fix watch_it_fail(const LoggedFailure& failure) {
    if (is_from_android(failure))
        return {FixKind::command, "To find the cause, check the app", "libdoctor check APP.apk"};
    if (failure.is_from_windows)
        return {FixKind::command, "To find the cause, check the package or program on that machine", "libdoctor NAME"};
    return {.kind = FixKind::command,
            .summary = "To diagnose the real process, put this before the command that failed",
            .flags = "libdoctor run --"};
}

TargetReport from_text_alone(const LoggedFailure& failure, const InstalledPackages& packages) {
    const std::string subject = subject_of(failure);
    Finding finding = finding_from_text(failure, packages);
    const bool names_a_file =
        !is_from_android(failure) && !(failure.program + failure.opened + failure.file + failure.library).empty();
    finding.fixes.push_back(
        names_a_file ? Fix{FixKind::command, "To find the cause, run this where it failed",
                           "libdoctor check " + shell_path(failure.program.empty() ? subject : failure.program)}
                     : watch_it_fail(failure));
    // On Windows, the right check beats a guess.
    if (failure.is_from_windows) std::ranges::reverse(finding.fixes);
    return {
        .target = subject,
        .kind = TargetKind::logged,
        .verdict = Verdict::fails,
        .remarks = {names_a_file ? "The file is not on this system, so this diagnosis uses only the text."
                                 : "It could not be reproduced on this system, so this diagnosis uses only the text."},
        .findings = {std::move(finding)}};
}

}  // namespace libdoctor
