#include "system/staged_directory.h"

#include <filesystem>
#include <random>
#include <vector>

#include "support/paths.h"
#include "system/replace_file.h"
#include "system/spelling.h"

namespace libdoctor {

StagedDirectory::StagedDirectory(std::string destination) : destination_(std::move(destination)) {
    const std::string place =
        std::filesystem::is_directory(native_path(destination_)) ? destination_ : directory_of(destination_);
    std::error_code error;
    std::filesystem::create_directories(native_path(place), error);
    for (bool is_made = false; !error && !is_made;) {
        workspace_ = join_path(place, ".libdoctor-" + std::to_string(std::random_device()()));
        is_made = std::filesystem::create_directory(native_path(workspace_), error);
    }
    if (error) throw std::system_error(error, "cannot write to " + place);
}

StagedDirectory::~StagedDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(native_path(workspace_), ignored);
}

void StagedDirectory::add_directory(const std::string& name) const {
    std::filesystem::create_directories(native_path(path() + normalize("/" + name)));
}

void StagedDirectory::add_file(const std::string& name, std::string_view contents, uint32_t mode) const {
    add_directory(directory_of(name));
    const std::string file = path() + normalize("/" + name);
    Replacement(file, contents).commit();
    std::filesystem::permissions(native_path(file), static_cast<std::filesystem::perms>(mode));
}

void StagedDirectory::add_links(const std::map<std::string, std::string>& texts) const {
    for (const auto& [name, text] : texts) add_directory(directory_of(name));
    for (const auto& [name, text] : texts)
        std::filesystem::create_symlink(text, native_path(path() + normalize("/" + name)));
}

void StagedDirectory::commit() const {
    namespace fs = std::filesystem;
    stop_if_interrupted();
    if (directory_of(workspace_) != destination_) return fs::rename(native_path(path()), native_path(destination_));

    std::vector<std::pair<fs::path, fs::path>> moves;
    const auto plan = [&](const fs::path& from, const fs::path& to) {
        for (const fs::path& entry : fs::directory_iterator(from))
            if (entry.filename() != base_name(workspace_)) moves.emplace_back(entry, to / entry.filename());
    };
    fs::create_directory(native_path(workspace_ + "/old"));
    plan(native_path(destination_), native_path(workspace_ + "/old"));
    plan(native_path(path()), native_path(destination_));
    for (size_t done = 0; done < moves.size(); ++done) {
        std::error_code error;
        fs::rename(moves[done].first, moves[done].second, error);
        if (!error) continue;
        while (done-- > 0) fs::rename(moves[done].second, moves[done].first);
        throw std::system_error(error, "cannot fill " + destination_);
    }
}

}  // namespace libdoctor
