#include <fmt/format.h>

#include "report/shipping.h"
#include "report/text.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

std::string render_bundle(const Report& report, const Bundle& bundle, const TextOptions& options) {
    Page page(options);
    if (!bundle.obstacle.empty()) {
        write_shared_findings(page, report);
        page.new_paragraph();
        page.write("not written: ", Ink::bad).flow(bundle.obstacle, 0).end_line();
        return page.take();
    }
    if (options.quiet) return {};
    size_t width = 0;
    for (const BundledFile& file : bundle.files) width = std::max(width, file.path.size());
    for (const BundledFile& file : bundle.files) {
        page.write("  ").write(file.path).pad_to(width + 4);
        page.write(file.package ? file.package->name + " " + file.package->version : file.source, Ink::faint)
            .end_line();
    }
    page.new_paragraph();
    page.write("ok: ", Ink::good)
        .flow(fmt::format("wrote {} to {}, and checked the copy with the other libraries hidden",
                          counted(bundle.files.size(), "file"), bundle.directory),
              4)
        .end_line();
    if (!bundle.left_to_system.empty())
        page.flow(fmt::format("Left to the system: {}.", listed(bundle.left_to_system, bundle.left_to_system.size())),
                  4)
            .end_line();
    std::vector<std::string> floors;
    for (const Floor& floor : bundle.requirements.value_or(Requirements()).floors)
        if (!floor.file.empty() && floor.what != "gpu")
            floors.push_back(fmt::format("{} (for {})", name_of_floor(floor), base_name(floor.file)));
    if (!floors.empty())
        page.flow(fmt::format("It requires at least {}.", listed(floors, floors.size())), 4).end_line();
    for (const std::string& remark : bundle.remarks) page.flow(remark, 4).end_line();
    return page.take();
}

}  // namespace libdoctor
