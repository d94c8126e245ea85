// scripts/trial-imports names the scripts, and compares what this prints with Python's own parser.
#include <gtest/gtest.h>

#include "environment/python/statements.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

TEST(PythonStatements, ArePrintedForComparison) {
    const auto disk = open_disk();
    const std::string list = disk->read_text(std::string(value_of(this_environment(), "LIBDOCTOR_PYTHON_FILES")));
    if (list.empty()) GTEST_SKIP() << "needs a list of scripts in LIBDOCTOR_PYTHON_FILES";
    for (const std::string_view path : split_words(list, "\n")) {
        EXPECT_TRUE(disk->is_file(std::string(path))) << path;
        for (const ImportStatement& statement : import_statements(disk->read_text(std::string(path)), {}))
            for (const std::string& name : statement.names.empty() ? std::vector<std::string>(1) : statement.names)
                if (!statement.is_call)
                    std::cout << "import\t" << path << '\t' << statement.module << '\t' << name << '\n';
    }
}

}  // namespace
}  // namespace libdoctor
