#include "jobs/install/whole_image.h"

#include <fmt/format.h>

#include "sweep/sweep.h"

namespace libdoctor {
namespace {

TargetReport missing_entry_point(const std::string& command) {
    return {.target = command,
            .kind = TargetKind::missing,
            .verdict = Verdict::fails,
            .findings = {{.code = Code::library_not_found,
                          .cause = Cause::absent,
                          .file = command,
                          .message = fmt::format("The image starts {}, but does not contain it", command),
                          .fixes = {{FixKind::rebuild, "Copy it into the image, or correct ENTRYPOINT and CMD"}}}}};
}

}  // namespace

void sweep_image(const std::string& word, const Session& outer, const Listener& listener) {
    Settings settings = outer.settings;
    settings.root = word;
    for (const std::string& name : settings.inherited) settings.environment.erase(name);
    Session session(settings, {.observer = outer.examiner.options.observer});
    const FileTree& files = *session.sysroot.files();
    const auto named = [&](const std::string& path) { return word + "!" + path; };
    const auto take = [&](TargetReport report) {
        report.target = named(report.target);
        listener.on_target(std::move(report));
    };

    Inventory inventory = take_inventory({"/"}, session.sysroot, session.loader.store(), session.settings);
    inventory.shipped = {{"/"}};
    const std::string& command = session.sysroot.entry_point();
    const std::string path = has_slash(command) ? command : find_on_path(files, session.settings.environment, command);
    if (files.is_file(path)) {
        std::erase_if(inventory.items,
                      [&](const Item& item) { return files.resolved(item.word) == files.resolved(path); });
        inventory.items.insert(inventory.items.begin(), {path});
    } else if (!command.empty()) {
        take(missing_entry_point(command));
    }
    sweep(session, std::move(inventory), {take, listener.on_progress, [&](const NotChecked& file) {
                                              listener.on_not_checked({named(file.path), file.kind});
                                          }});
}

}  // namespace libdoctor
