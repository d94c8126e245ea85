// glibc's lookup is batched, threaded and cached. It must bind as the plain loop does.
#include <random>

#include <gtest/gtest.h>

#include "loader/glibc/offers.h"
#include "loader/loader.h"
#include "support/task_group.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

/// Nothing for a unique symbol, which the first definition in the whole process serves.
std::optional<Binding> bind_plainly(const Process& process, ObjectId user, uint32_t position) {
    const ElfFile& file = process[user].elf();
    std::vector<ObjectId> scope = process.stages[process[user].stage].scope;
    if (file.flags().symbolic) scope.insert(scope.begin(), user);
    for (const ObjectId member : scope) {
        const std::optional<Offer> offer = find_offer(file, position, process[member].elf());
        if (offer && offer->scope == SymbolScope::unique) return std::nullopt;
        if (offer && offer->scope != SymbolScope::local) return Binding{member, offer->definition};
    }
    return Binding();
}

/// Returns the number of references.
size_t compare_with_plain_loop(const Process& process, ObjectId user) {
    const Object& object = process[user];
    for (uint32_t position = 0; position < object.bindings.size(); ++position) {
        const Reference& reference = object.binary->references()[position];
        const std::optional<Binding> expected = bind_plainly(process, user, position);
        EXPECT_TRUE(!expected || reference.is_protected || object.bindings[position] == *expected)
            << object.path << " " << reference.name.text();
    }
    return object.bindings.size();
}

// Each seed opens a few installed libraries, some of them globally. One loader serves all, so its caches are in use.
TEST(GlibcLookup, BindsAsThePlainLoopDoes) {
    const auto disk = open_disk();
    std::vector<std::string> libraries = disk->glob("/lib/x86_64-linux-gnu/lib*.so.?");
    std::erase_if(libraries, [&](const std::string& path) { return disk->status(path).or_empty().size > 3'000'000; });
    if (libraries.empty()) GTEST_SKIP() << "needs the libraries of an x86-64 Debian";
    const ThreadPool pool(3);
    Loader loader(this_machine());
    size_t references = 0;
    for (unsigned seed = 0; seed < 40; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 draw(seed);
        if (seed == 20) loader.expect_many_processes();
        Launch launch{
            .files = disk, .stand_in_interpreter = "/lib64/ld-linux-x86-64.so.2", .architecture = {.cpu = Cpu::x86_64}};
        for (unsigned i = 0; i < 4; ++i)
            launch.opens.push_back({libraries[draw() % 30 * libraries.size() / 30], draw() % 2 == 0});
        const Process process = loader.load(launch);
        for (ObjectId id = 1; id < process.objects.size() && process.version_misses.empty(); ++id)
            references += compare_with_plain_loop(process, id);
    }
    EXPECT_GT(references, 1000U);
}

}  // namespace
}  // namespace libdoctor
