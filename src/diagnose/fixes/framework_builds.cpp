#include "diagnose/fixes/framework_builds.h"

#include <fmt/format.h>

#include "knowledge/frameworks.h"
#include "knowledge/gpus.h"
#include "knowledge/nvidia_packages.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool fits(const FrameworkBuild& build, const CudaTarget& target) {
    const unsigned long major = leading_number(build.cuda);
    const auto runtime = std::ranges::find(cuda_runtimes(), major, &CudaRuntime::major);
    return (target.cuda == 0 || target.cuda == major) &&
           (target.driver == 0 || (runtime != cuda_runtimes().end() && target.driver >= runtime->least_driver)) &&
           std::ranges::all_of(target.architectures,
                               [&](unsigned each) { return each >= build.oldest_gpu && each <= build.newest_gpu; });
}

bool is_past(std::string_view version, std::string_view last) {
    return !last.empty() && version_less(last, version) && !version.starts_with(std::string(last) + ".");
}

bool has_release(const FrameworkBuild& build, std::string_view version) {
    return !version_less(version, build.first) && !is_past(version, build.last);
}

/// A build of the installed release is preferred, as other packages may depend on that release.
const FrameworkBuild* choose_build(const Framework& framework, std::string_view version, const CudaTarget& target) {
    const FrameworkBuild* chosen = nullptr;
    for (const FrameworkBuild& build : framework_builds()) {
        if (build.framework != framework.name || !fits(build, target)) continue;
        if (has_release(build, version)) return &build;
        if (chosen == nullptr) chosen = &build;
    }
    return chosen;
}

std::string public_version(const InstalledPackage& package) {
    return package.id().version.substr(0, package.id().version.find('+'));
}

OtherBuild wheels_for(const Framework& framework, const FrameworkBuild& build, const InstalledPackage& main) {
    const bool keeps_release = has_release(build, public_version(main));
    OtherBuild order;
    std::string tag;
    if (framework.name == "PyTorch") {
        tag = "+cu" + replace_all(build.cuda, ".", "");
        order.index = "https://download.pytorch.org/whl/" + tag.substr(1);
    }
    std::string versions = fmt::format(">={}", build.first);
    if (!build.last.empty()) versions = fmt::format("=={}.*", build.last);
    order.wanted = {std::string(build.requirement) + (keeps_release ? "==" + public_version(main) + tag : versions)};
    // These are compiled against one build of PyTorch.
    for (const std::string name : {"torchvision", "torchaudio"})
        if (const InstalledPackage* other = tag.empty() ? nullptr : main.database().meeting({{name}}))
            order.wanted.push_back(keeps_release ? fmt::format("{}=={}{}", name, public_version(*other), tag) : name);
    for (const std::string_view rival : split_words(framework.rivals))
        if (!has_part(rival, fmt::format("cuda{}", build.cuda))) order.unwanted.emplace_back(rival);
    return order;
}

}  // namespace

unsigned long cuda_version_of(const InstalledPackage& package) {
    if (matches_any(package.id().name, "cuda-version cudatoolkit pytorch-cuda"))
        return leading_number(package.id().version);
    if (canonical_pip_name(package.id().name) == "nvidia-cuda-runtime") return leading_number(package.id().version);
    return cuda_version_in(package.title());
}

const InstalledPackage* package_that_sets_cuda(const InstalledPackage& package) {
    for (const char* name : {"torch", "cuda-version", "cudatoolkit", "nvidia-cuda-runtime", "nvidia-cuda-runtime-cu12",
                             "nvidia-cuda-runtime-cu11"})
        if (const InstalledPackage* other = package.database().meeting({{name}});
            other != nullptr && other != &package && cuda_version_of(*other) != 0)
            return other;
    return nullptr;
}

std::optional<Fix> framework_fix(const CommandSite& site, const InstalledPackage& package, const CudaTarget& target) {
    const Framework* framework = framework_of(canonical_pip_name(package.id().name));
    if (framework == nullptr) return std::nullopt;
    const InstalledPackage* main = package.database().meeting({{std::string(split_words(framework->packages)[0])}});
    if (main == nullptr) main = &package;
    const FrameworkBuild* build = choose_build(*framework, public_version(*main), target);
    if (build == nullptr) return std::nullopt;
    const std::string conda_name = framework->name == "PyTorch" ? "pytorch" : main->id().name;
    const OtherBuild order = package.id().manager == "conda"
                                 ? OtherBuild{{conda_name + (framework->name == "CuPy" ? "" : "=*=*cuda*"),
                                               fmt::format("cuda-version={}", leading_number(build->cuda))}}
                                 : wheels_for(*framework, *build, *main);
    const ManagerCommand command = commands_for(package, site)->replace_with(order);
    if (command.line.empty()) return std::nullopt;
    const std::string_view cuda = package.id().manager == "conda" ? build->cuda.substr(0, 2) : build->cuda;
    Fix fix{FixKind::install, fmt::format("Install the build of {} for CUDA {}", framework->name, cuda),
            for_shell(command.line)};
    if (!command.note.empty()) fix.details.push_back(command.note);
    if (package.id().manager == "pip" && is_past(public_version(*main), framework->newest))
        fix.details.push_back(
            fmt::format("libdoctor knows the builds up to {} {}. Whether this release has that build is unknown.",
                        framework->name, framework->newest));
    return fix;
}

}  // namespace libdoctor
