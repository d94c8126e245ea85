#include "jobs/ship/requirements.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/gpu/gpu.h"
#include "knowledge/distributions.h"
#include "knowledge/gpus.h"
#include "knowledge/libraries.h"
#include "knowledge/policies.h"
#include "knowledge/system_names.h"
#include "loader/windows/system_dlls.h"

namespace libdoctor {
namespace {

/// A symbol version that the system has to supply, with the first file that needs it.
struct SystemVersion {
    const SurveyedFile* file;
    std::string_view library;
};
using SystemVersions = std::map<std::string_view, SystemVersion>;

SystemVersions system_versions(const ReleaseSurvey& survey) {
    SystemVersions versions;
    for (const SurveyedFile& file : survey.files)
        for (const NeededVersion& version : file.binary->needed_versions())
            if (file.android_level == 0 && survey.outside.contains(version.library) &&
                !is_part_of_libc(file.binary->true_name(file.path)))
                versions.try_emplace(version.name, SystemVersion{&file, version.library});
    for (const SurveyedFile& file : survey.files)
        if (file.binary->needs_glibc_relr() && !is_part_of_libc(file.binary->true_name(file.path)))
            versions.try_emplace(relr_version, SystemVersion{&file, "libc.so.6"});
    return versions;
}

/// {"GLIBC", "2.34"}. Empty for a version without a number.
std::pair<std::string_view, std::string_view> family_and_number(std::string_view version) {
    if (version == relr_version) return {"GLIBC", "2.36"};
    const size_t last = version.find_last_not_of("0123456789._");
    const size_t gap = version.find('_', last);
    if (gap == std::string_view::npos || !is_digit(version.back())) return {};
    return {version.substr(0, gap), version.substr(gap + 1)};
}

std::vector<Floor> version_floors(const SystemVersions& versions) {
    std::map<std::string_view, std::string_view> newest;
    for (const auto& [version, use] : versions) {
        const auto [family, number] = family_and_number(version);
        if (family.empty()) continue;
        if (std::string_view& known = newest[family]; version_less(family_and_number(known).second, number))
            known = version;
    }
    std::vector<Floor> floors;
    for (const auto& [family, version] : newest) {
        const auto& [file, library] = versions.at(version);
        std::set<std::string> symbols;
        for (const Reference& reference : file->binary->references())
            if (file->binary->version_of(reference) == version) symbols.emplace(reference.name.text());
        floors.push_back({std::string(family),
                          std::string(family_and_number(version).second),
                          file->path,
                          std::string(library),
                          {symbols.begin(), symbols.end()}});
    }
    std::ranges::stable_partition(floors, [](const Floor& floor) { return matches_any(floor.what, "GLIBC GLIBCXX"); });
    return floors;
}

bool is_for_linux(const SurveyedFile& file) {
    return file.binary->architecture().format == BinaryFormat::elf && file.android_level == 0;
}

void raise_floor(Floor& floor, const std::string& value, const std::string& file) {
    if (!version_less(floor.value, value)) return;
    floor.value = value;
    floor.file = file;
}

Floor processor_floor(const ReleaseSurvey& survey) {
    Floor floor{"cpu"};
    for (const SurveyedFile& file : survey.files) {
        if (file.binary->architecture().cpu != Cpu::x86_64 || !is_for_linux(file)) continue;
        raise_floor(floor, "x86-64", "");
        if (file.binary->x86_level() > 1)
            raise_floor(floor, fmt::format("x86-64-v{}", file.binary->x86_level()), file.path);
    }
    return floor;
}

/// A fat file runs wherever one of its slices does.
Floor macos_floor(const ReleaseSurvey& survey) {
    std::map<std::string, std::string> oldest;
    for (const SurveyedFile& file : survey.files)
        if (const std::string minimum = file.binary->minimum_os();
            !minimum.empty() && file.binary->architecture().format == BinaryFormat::mach_o)
            if (std::string& known = oldest[file.path]; known.empty() || version_less(minimum, known)) known = minimum;
    Floor floor{"macos"};
    for (const auto& [path, minimum] : oldest) raise_floor(floor, minimum, path);
    return floor;
}

Floor android_floor(const ReleaseSurvey& survey) {
    Floor floor{"android"};
    for (const SurveyedFile& file : survey.files)
        if (file.android_level != 0) raise_floor(floor, std::to_string(file.android_level), file.path);
    return floor;
}

Floor visual_cxx_floor(const ReleaseSurvey& survey) {
    Floor floor{"visual-c++"};
    for (const auto& [name, library] : survey.outside)
        raise_floor(floor, std::string(redistributable_of(lowercase(name))), library.needed_by.at(0));
    return floor;
}

Floor driver_floor(const ReleaseSurvey& survey) {
    Floor floor{"driver"};
    for (const SurveyedFile& file : survey.files)
        if (const unsigned least = least_driver_for(*file.binary); least > 0)
            raise_floor(floor, std::to_string(least), file.path);
    for (const CudaRuntime& runtime : cuda_runtimes())
        for (const auto& [name, library] : survey.outside)
            if (matches_any(name, fmt::format("libcudart.so.{0} libcudart.so.{0}.*", runtime.major)))
                raise_floor(floor, std::to_string(runtime.least_driver), library.needed_by.at(0));
    return floor;
}

/// A floor for each different choice of architectures, as a GPU must be in all of them.
void add_gpu_code(Requirements& requirements, const ReleaseSurvey& survey) {
    std::set<GpuCode> all;
    std::set<std::vector<std::string>> choices;
    for (const SurveyedFile& file : survey.files) {
        std::vector<std::string> names;
        for (const GpuCode& code : file.binary->gpu_code()) add_once(names, all.insert(code).first->name());
        if (!names.empty() && choices.insert(names).second)
            requirements.floors.push_back({"gpu", fmt::to_string(fmt::join(names, " ")), file.path});
    }
    for (const GpuCode& code : all) add_once(requirements.gpu, code.name());
}

/// Null if each file is for this libc, or is one choice of several of which another is.
const SurveyedFile* file_for_other_libc(const ReleaseSurvey& survey, Libc libc) {
    std::set<std::string> served;
    for (const SurveyedFile& file : survey.files)
        if (file.binary->libc() == libc) served.insert(without_system_names(file.path));
    for (const SurveyedFile& file : survey.files)
        if (file.binary->libc().value_or(libc) != libc && !served.contains(without_system_names(file.path)))
            return &file;
    return nullptr;
}

std::string lacking_version(const Policy& policy, const SystemVersions& versions) {
    std::string_view worst;
    const auto rank = [](std::string_view version) {
        return matches(version, "GLIBC_*") ? 2 : static_cast<int>(version.starts_with("GLIBCXX"));
    };
    for (const auto& [version, use] : versions)
        if (!policy.allows(version) && (rank(version) == rank(worst) ? version_less(worst, version)
                                                                     : worst.empty() || rank(version) > rank(worst)))
            worst = version;
    return worst.empty() ? "" : fmt::format("{} needs {}", base_name(versions.at(worst).file->path), worst);
}

std::vector<DistributionFit> fitting_distributions(const ReleaseSurvey& survey, const SystemVersions& versions) {
    const auto first = std::ranges::find_if(survey.files, is_for_linux);
    if (first == survey.files.end()) return {};
    const bool uses_system_libc =
        std::ranges::any_of(survey.outside, [](const auto& each) { return is_part_of_libc(each.first); });
    const std::map<Libc, const SurveyedFile*> strangers{{Libc::glibc, file_for_other_libc(survey, Libc::glibc)},
                                                        {Libc::musl, file_for_other_libc(survey, Libc::musl)}};
    std::vector<DistributionFit> fits;
    for (const DistributionRelease& release : known_distributions()) {
        const Policy policy = find_policy(release.name(), first->binary->architecture()).value_or(Policy());
        const SurveyedFile* stranger = strangers.at(release.glibc == 0 ? Libc::musl : Libc::glibc);
        fits.push_back({release.name(), std::string(release.family), std::string(release.release),
                        stranger == nullptr || !uses_system_libc
                            ? lacking_version(policy, versions)
                            : fmt::format("{} was built for {}", base_name(stranger->path),
                                          release.glibc == 0 ? "glibc" : "musl")});
    }
    return fits;
}

}  // namespace

Requirements requirements_of(const ReleaseSurvey& survey) {
    const SystemVersions versions = system_versions(survey);
    Requirements requirements{.floors = version_floors(versions),
                              .distributions = fitting_distributions(survey, versions)};
    for (Floor floor : {processor_floor(survey), macos_floor(survey), android_floor(survey), visual_cxx_floor(survey),
                        driver_floor(survey)})
        if (!floor.value.empty()) requirements.floors.push_back(std::move(floor));
    add_gpu_code(requirements, survey);
    for (const auto& [name, library] : survey.outside) requirements.libraries.push_back(library);
    return requirements;
}

}  // namespace libdoctor
