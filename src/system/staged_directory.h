#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "system/interrupts.h"

namespace libdoctor {

/// New contents for a folder, which are gathered in a hidden one and then moved into place. Until then nothing is
/// changed, and the hidden folder is removed with this object, also after Ctrl-C. Paths are from its top, and hold no
/// "..". Throws std::system_error.
class StagedDirectory {
public:
    explicit StagedDirectory(std::string destination);
    StagedDirectory(const StagedDirectory&) = delete;
    StagedDirectory& operator=(const StagedDirectory&) = delete;
    ~StagedDirectory();

    std::string path() const { return workspace_ + "/new"; }
    const std::string& workspace() const { return workspace_; }

    void add_directory(const std::string& name) const;
    void add_file(const std::string& name, std::string_view contents, uint32_t mode) const;
    /// These come last and all at once, so that nothing is written through one.
    void add_links(const std::map<std::string, std::string>& texts) const;

    /// What was in the destination is removed. The folder itself stays, with its mode and whatever is mounted there.
    void commit() const;

private:
    DeferredInterrupts interrupts_;
    std::string destination_;
    std::string workspace_;
};

}  // namespace libdoctor
