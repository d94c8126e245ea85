#include "targets.h"

#include <array>

#include "environment/ld_conf.h"
#include "environment/node_modules.h"
#include "environment/packages/installed_packages.h"
#include "environment/python/imports.h"
#include "environment/versions/conda_versions.h"
#include "environment/versions/debian_versions.h"
#include "environment/versions/pip_markers.h"
#include "environment/versions/pip_versions.h"
#include "format/elf/dlopen_notes.h"
#include "format/elf/elf_file.h"
#include "format/elf/glibc_image.h"
#include "format/file_kind.h"
#include "format/ld_cache.h"
#include "format/macho/symbols.h"
#include "format/macho/text_stub.h"
#include "format/packages/android.h"
#include "format/packages/packages.h"
#include "format/pe/pe_file.h"
#include "format/static_archive.h"
#include "format/text/messages/known_messages.h"
#include "format/text/messages/loader_messages.h"
#include "format/text/messages/traceback.h"
#include "format/text/script.h"
#include "format/text/shell_script.h"
#include "format/text/trace_log.h"
#include "format/xml.h"
#include "jobs/diff/groups.h"
#include "jobs/env/variables.h"
#include "jobs/gate/baseline.h"
#include "report/formats.h"
#include "report/json.h"
#include "report/text.h"
#include "support/cxx_name.h"
#include "sweep/sweep.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

/// A system that has this machine's glibc, and the bytes at one path.
std::shared_ptr<LayeredTree> system_with(const std::string& path, std::string_view bytes) {
    const auto disk = open_disk();
    auto files = std::make_shared<LayeredTree>(disk, "/dev/null", "/");
    for (const char* own : {"/lib64/ld-linux-x86-64.so.2", "/lib/x86_64-linux-gnu/libc.so.6"})
        files->graft(own, disk, own);
    files->add_file(path, MappedFile::holding(std::string(bytes)), {.mode = 0755});
    return files;
}

template <class Refusal, class Read>
void unless_refused(Read read) {
    try {
        read();
    } catch (const Refusal&) {
        return;
    }
}

void feed_elf(std::string_view bytes) {
    identify(bytes);
    read_glibc_image(bytes);
    unless_refused<Malformed>([&] {
        const ElfFile file(bytes);
        for (const Definition& definition : file.exports()) file.exports_named(definition.name);
        for (const SymbolName& name : file.strong_exports(SIZE_MAX)) file.has_export(name);
        file.unexported();
        file.gpu_code();
        file.declared_opens();
        file.relocated_pointers();
        for (const Reference& reference : file.references()) file.has_export(reference.name);
    });
}

/// As a whole file, and as each of the tables that dyld reads.
void feed_macho(std::string_view bytes) {
    unless_refused<Malformed>([&] {
        for (const MachoLayout& slice : has_macho_magic(bytes) ? read_macho_slices(bytes) : std::vector<MachoLayout>())
            read_macho_symbols(slice);
    });
    const Bytes table(bytes, std::endian::little);
    for (const MachoLayout& layout :
         {MachoLayout{.has_dyld_info = true, .binds = table, .lazy_binds = table}, MachoLayout{.chained_fixups = table},
          MachoLayout{.export_trie = table}, MachoLayout{.symbols = table, .strings = table}})
        unless_refused<Malformed>([&] { read_macho_symbols(layout); });
}

void feed_pe(std::string_view bytes) {
    unless_refused<Malformed>([&] {
        const PeFile file(bytes);
        for (const Definition& definition : file.exports()) file.find_export(definition.name);
        file.find_export("#1");
        read_xml(file.manifest());
        file.file_version();
        file.has_native_code();
        file.searches_only_system();
    });
}

/// As a manifest in each of its three forms, and as an APK.
void feed_android(std::string_view bytes) {
    unless_refused<Malformed>([&] { read_android_manifest(bytes); });
    unless_refused<Malformed>([&] { read_zip_layout(bytes); });
}

/// A version on one line, and a requirement on the next.
void feed_versions(std::string_view bytes) {
    const std::string_view version = bytes.substr(0, bytes.find('\n'));
    const std::string_view wanted = bytes.substr(std::min(version.size() + 1, bytes.size()));
    meets_pip_specifiers(version, wanted);
    meets_conda_spec(version, "py_0", wanted);
    meets_debian_relation(version, wanted);
    evaluate_marker(wanted, {std::string(version), "linux", "x86_64"});
}

void feed_static_archive(std::string_view bytes) {
    archive_index_end(bytes);
    archive_symbols(bytes);
    archive_symbol_hashes(bytes);
}

/// As a file with notes, and as the text of one.
void feed_notes(std::string_view bytes) {
    read_dlopen_note(bytes);
    unless_refused<Malformed>([&] {
        for (const std::string_view note : read_notes(ElfLayout(bytes)).dlopen_notes) read_dlopen_note(note);
    });
}

void feed_cache(std::string_view bytes) {
    const LdCache cache(MappedFile::holding(std::string(bytes)), std::endian::little);
    for (const CacheEntry& entry : cache.entries()) cache.entries_named(entry.name);
}

void feed_log(std::string_view bytes) {
    find_failures(bytes);
    find_failures(with_windows_paths_found(bytes, [](std::string_view) { return std::string(); }));
    read_traceback(bytes);
    if (const auto line = read_script_line(bytes)) command_behind_env(*line);
}

void feed_trace(std::string_view bytes) {
    read_trace_log(bytes);
    unless_refused<Malformed>([&] { read_keep_request(bytes); });
}

void feed_shell(std::string_view bytes) {
    const auto files = system_with("/bin/tool", bytes);
    assignments_to(*files, "/bin/tool", "A", {});
    follow_shell_script(*files, "/bin/tool", {}, {"A"});
}

void feed_names(std::string_view bytes) {
    parse_cxx_name(bytes);
    leading_identifiers(bytes);
}

/// As each package manager's record at once, and as a Python package's script.
void feed_records(std::string_view bytes) {
    const auto files = system_with("/usr/site-packages/kit/__init__.py", bytes);
    for (const char* path : {"/var/lib/dpkg/status", "/var/lib/dpkg/info/kit.list", "/lib/apk/db/installed",
                             "/usr/conda-meta/kit-1-0.json", "/usr/site-packages/kit-1.dist-info/RECORD",
                             "/usr/site-packages/kit-1.dist-info/METADATA", "/usr/node_modules/kit/package.json"})
        files->add_file(path, MappedFile::holding(std::string(bytes)), {});
    const InstalledPackages packages(*files);
    for (const char* path : {"/usr/site-packages/kit/__init__.py", "/usr/node_modules/kit/package.json"})
        if (const InstalledPackage* owner = packages.owner_of(path)) {
            owner->dependencies(2);
            owner->unmet_requirements();
        }
    read_rpm_header(bytes);
    PythonImports(*files).of("/usr/site-packages", "kit");
    read_node_manifest(*files, "/usr/node_modules/kit");
}

void feed_package(std::string_view bytes) {
    unless_refused<std::runtime_error>([&] {
        const UnpackedPackage package = unpack_package(bytes, "/kit-1-py3-none-any.whl", "/top", "/tmp");
        read_rpm_header(package.control);
        read_deb_control(package.control);
    });
}

void feed_reports(std::string_view bytes) {
    unless_refused<Error>([&] { render_comparison(compare(read_saved_reports(bytes, "")), {}); });
}

/// As a program or library, whichever it is, with a twin to be found as a cure.
void feed_check(std::string_view bytes) {
    const auto files = system_with("/app/target", bytes);
    files->add_file("/app/lib/libf.so", MappedFile::holding(std::string(bytes)), {.mode = 0755});
    const Settings settings{.bindings = true, .jobs = 1, .policy = "manylinux_2_17"};
    Session session(settings, Sysroot(settings).with_files(files));
    Report report;
    sweep(session, {.items = {{"/app/target"}}},
          {[&](TargetReport target) { report.targets.push_back(std::move(target)); }}, "f");
    add_variables(report.targets.at(0), *files, session.loader.store(), {});
    for (const auto render : {render_text, render_tree, render_why}) render(report, {});
    render_json(report);
    render_html(report);
}

constexpr auto targets = std::to_array<FuzzTarget>({
    {"elf", feed_elf},
    {"macho", feed_macho},
    {"pe", feed_pe},
    {"android", feed_android},
    {"versions", feed_versions},
    {"notes", feed_notes},
    {"fatbin", [](std::string_view bytes) { read_gpu_code(bytes); }},
    {"cache", feed_cache},
    {"conf", [](std::string_view bytes) { read_ld_conf(*system_with("/etc/ld.so.conf", bytes)); }},
    {"ar", feed_static_archive},
    {"log", feed_log},
    {"names", feed_names},
    {"shell", feed_shell},
    {"stub", [](std::string_view bytes) { unless_refused<Malformed>([&] { read_text_stubs(bytes, "arm64"); }); }},
    {"baseline", [](std::string_view bytes) { unless_refused<Error>([&] { parse_baseline(bytes, ""); }); }},
    {"trace", feed_trace},
    {"records", feed_records},
    {"package", feed_package},
    {"reports", feed_reports},
    {"check", feed_check},
});

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return targets; }

}  // namespace libdoctor
