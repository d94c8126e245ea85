#pragma once

#include "format/package_lists.h"
#include "libdoctor/report.h"
#include "system/file_tree.h"

namespace libdoctor {

/// Fills in the packages that own the files of errors and warnings.
void name_packages(PackageRecords& records, const FileTree& files, std::vector<Finding>& findings);

/// The command that finds the package with this library on that distribution. Empty for an unknown distribution.
std::string package_search_command(const FileTree& files, const std::string& library);

}  // namespace libdoctor
