#include "diagnose/policy/undeclared.h"

#include <fmt/format.h>

#include "diagnose/core/shipped_files.h"
#include "knowledge/libraries.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

/// All that installing a package brings along.
struct Brought {
    std::set<std::string> names;  ///< Those that are asked for, and those that answer.
    bool has_unknown = false;     ///< One of them is not here, and may depend on anything.
};

class Declarations {
public:
    explicit Declarations(const Context& context) : context_(context) {}

    Brought brought_by(const PackageRecord& package) {
        add(package.read_contents().requirements);
        while (!pending_.empty()) {
            const std::string name = std::move(pending_.back());
            pending_.pop_back();
            follow(name);
        }
        return std::move(brought_);
    }

private:
    void add(const std::vector<Requirement>& requirements) {
        for (const Requirement& requirement : requirements) {
            const auto is_here = [&](const std::string& name) {
                return new_package(name) != nullptr || context_.packages.system_package(name) != nullptr;
            };
            if (!requirement.is_optional && !requirement.names.empty() && !has_part(requirement.names[0], "(") &&
                std::ranges::none_of(requirement.names, is_here))
                brought_.has_unknown = true;
            for (const std::string& name : requirement.names)
                if (brought_.names.insert(name).second) pending_.push_back(name);
        }
    }

    void follow(const std::string& name) {
        if (const PackageRecord* record = new_package(name)) {
            brought_.names.insert(record->id.name);
            add(record->read_contents().requirements);
        } else if (const InstalledPackage* installed = context_.packages.system_package(name)) {
            brought_.names.insert(installed->id().name);
            std::vector<Requirement> firm = installed->contents().requirements;
            std::erase_if(firm, [](const Requirement& each) { return each.is_optional; });
            add(firm);
        }
    }

    const PackageRecord* new_package(const std::string& name) const {
        for (const std::optional<PackageRecord>& record : context_.shipped->packages->records)
            if (record && contains(record->names, name)) return &*record;
        return nullptr;
    }

    const Context& context_;
    Brought brought_;
    std::vector<std::string> pending_;
};

Draft undeclared(const Context& context, const Request& request, Cause cause, std::string_view clause) {
    Draft draft{{.code = Code::undeclared_dependency,
                 .cause = cause,
                 .severity = Severity::warning,
                 .file = context.process[request.requester].path,
                 .library = request.name,
                 .message = fmt::format("{} needs {}, {}", context.name(request.requester), request.name, clause)}};
    draft.relate(context.path_of(request.object.value()), Role::provider);
    return draft;
}

bool is_found_only_there(const Context& context, const Request& request) {
    const auto without = std::make_shared<LayeredTree>(context.launch.files);
    without->remove(context.path_of(request.object.value()));
    Launch launch = context.launch;
    launch.files = without;
    const Process process = context.loader.load(launch, {.only_finds_files = true});
    return std::ranges::any_of(process.requests,
                               [&](const Request& again) { return again.name == request.name && is_unmet(again); });
}

/// For a library that the system's packages do not own.
std::optional<Draft> from_build_tree(const Context& context, const Request& request, const PackageRecord* own) {
    const Attempt* attempt = context.process.attempt_for(request.object.value());
    if (attempt == nullptr || context.launch.in_root) return std::nullopt;
    const std::string path = context.path_of(request.object.value());
    if (context.archive.holds(path)) return std::nullopt;  // It is of the conda prefix that the package goes into.
    const bool is_recorded = contains(std::array{Via::path, Via::rpath, Via::runpath, Via::lc_rpath}, attempt->via) &&
                             !matches_any(path, "/lib* /usr/lib* /System/*");
    const bool is_installed_by_hand =
        own != nullptr && attempt->via != Via::library_path && path.starts_with("/usr/local/");
    if ((!is_recorded && !is_installed_by_hand) || !is_found_only_there(context, request)) return std::nullopt;

    Draft draft =
        undeclared(context, request, Cause::build_tree, fmt::format("which is found only in {}", directory_of(path)));
    draft.explain("That file does not come with the package, so this will not load on a machine without it.");
    draft.advise(FixKind::rebuild, fmt::format("Put it into the package, and record a search path that starts with {}",
                                               context.platform().origin_token));
    return draft;
}

std::optional<Draft> left_out_of_control_data(const Context& context, const Request& request, const PackageRecord& own,
                                              const Package& supplier) {
    const bool is_rpm = own.id.manager == "rpm";
    if (supplier.name == own.id.name || (!is_rpm && supplier.manager != own.id.manager)) return std::nullopt;
    const Brought brought = Declarations(context).brought_by(own);
    // rpm asks for the soname itself, as in "libz.so.1()(64bit)".
    const auto is_it = [&](const std::string& name) {
        return name == supplier.name || name.substr(0, name.find('(')) == request.name;
    };
    if (std::ranges::any_of(brought.names, is_it)) return std::nullopt;

    const std::string_view field = is_rpm ? "Requires" : "Depends";
    const bool is_named = supplier.manager == own.id.manager;
    Draft draft =
        undeclared(context, request, Cause::package,
                   is_named ? fmt::format("and the {} of {} does not bring in {}", field, own.id.name, supplier.name)
                            : fmt::format("which the {} of {} does not name", field, own.id.name));
    if (brought.has_unknown) {
        draft.finding.severity = Severity::note;
        draft.explain("It also asks for packages whose own needs cannot be seen here, and one of them may bring it.");
    }
    draft.advise(FixKind::rebuild,
                 is_rpm ? "Let rpmbuild find the Requires: remove AutoReq and AutoReqProv from the spec file"
                        : fmt::format("Add {} to its Depends, or let dpkg-shlibdeps fill in ${{shlibs:Depends}}",
                                      supplier.name));
    return draft;
}

}  // namespace

Drafts undeclared_dependencies(const Context& context) {
    if (context.shipped == nullptr || !context.shipped->packages || context.target() == no_object) return {};
    const NewPackages& packages = *context.shipped->packages;
    const std::optional<PackageRecord>& own = packages.records.at(context.shipped->own);
    const auto real_path = [&](ObjectId id) { return context.files().resolved(context.process[id].path); };
    if (!packages.owners.contains(real_path(context.target().value()))) return {};

    Drafts drafts;
    for (const RequestId need : context.process[context.target().value()].needs) {
        const Request& request = context.process.requests[need];
        if (request.object == no_object || request.is_optional() || is_part_of_libc(request.name) ||
            driver_of(request.name) != nullptr || context.is_provided_by_user(request.name) ||
            context.process[request.object.value()].binary->is_opaque())
            continue;
        // What a plugin's host has loaded is there for as long as the host is.
        if (request.attempts.empty() && context.process[request.object.value()].stage == 0 &&
            !context.launch.opens.empty() && !context.launch.program.empty())
            continue;
        const std::string path = real_path(request.object.value());
        std::optional<Package> supplier;
        if (const auto owner = packages.owners.find(path); owner == packages.owners.end())
            supplier = context.packages.name_of_owner(path);
        else if (const std::optional<PackageRecord>& record = packages.records[owner->second])
            supplier = record->id;
        else
            continue;
        const bool is_of_system = supplier && matches_any(supplier->manager, "dpkg rpm apk");
        std::optional<Draft> draft;
        if (!is_of_system) draft = from_build_tree(context, request, own ? &*own : nullptr);
        if (supplier && is_of_system && own) draft = left_out_of_control_data(context, request, *own, *supplier);
        if (draft) drafts.push_back(std::move(*draft));
    }
    return drafts;
}

}  // namespace libdoctor
