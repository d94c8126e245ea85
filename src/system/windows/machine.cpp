#include "system/machine.h"

#include <array>

#include "support/paths.h"
#include "support/text.h"
#include "system/host.h"
#include "system/windows/win32.h"

namespace libdoctor {
namespace {

using NameBuffer = std::array<wchar_t, 1024>;

class RegistryKey {
public:
    RegistryKey(HKEY top, const wchar_t* path) { ::RegOpenKeyExW(top, path, 0, KEY_READ, &key_); }
    RegistryKey(const RegistryKey&) = delete;
    RegistryKey& operator=(const RegistryKey&) = delete;
    ~RegistryKey() {
        if (key_ != nullptr) ::RegCloseKey(key_);
    }

    /// The name of a key below it, or of a value. Empty after the last.
    std::wstring name_at(DWORD index, bool of_value) const {
        NameBuffer name{};
        DWORD size = name.size();
        const LSTATUS status =
            of_value ? ::RegEnumValueW(key_, index, name.data(), &size, nullptr, nullptr, nullptr, nullptr)
                     : ::RegEnumKeyW(key_, index, name.data(), size);
        return status == ERROR_SUCCESS ? name.data() : L"";
    }

    std::string text(const std::wstring& below, const std::wstring& name) const {
        NameBuffer value{};
        DWORD size = sizeof value;
        return ::RegGetValueW(key_, below.c_str(), name.c_str(), RRF_RT_REG_SZ, nullptr, value.data(), &size) ==
                       ERROR_SUCCESS
                   ? to_utf8(value.data())
                   : "";
    }

private:
    HKEY key_ = nullptr;
};

/// A path, or a list of them, in libdoctor's spelling. Any other value stays as it is.
std::string with_own_paths(std::string_view value) {
    std::string list;
    for (const std::string_view entry : split(value, ";"))
        list += (is_windows_path(entry) ? normalize(from_windows_path(entry)) : std::string(entry)) + ";";
    return list.substr(0, list.size() - 1);
}

}  // namespace

Machine this_machine() {
    NameBuffer name{};
    DWORD size = name.size();
    ::GetComputerNameW(name.data(), &size);
    Machine machine{.name = to_utf8(name.data()), .processor = "x86_64"};
    read_processor(machine);
    return machine;
}

std::string_view host_system() { return "Windows"; }

uint64_t address_space_limit() { return UINT64_MAX; }

Environment this_environment() {
    Environment environment;
    wchar_t* block = ::GetEnvironmentStringsW();
    for (std::wstring_view entry = block; !entry.empty(); entry = entry.data() + entry.size() + 1) {
        // Names have no letter case there, and PATH is usually spelled Path.
        std::wstring name(entry.substr(0, entry.find(L'=')));
        ::CharUpperW(name.data());
        if (!name.empty() && name.size() < entry.size())
            environment[to_utf8(name)] = with_own_paths(to_utf8(entry.substr(name.size() + 1)));
    }
    ::FreeEnvironmentStringsW(block);
    NameBuffer scratch{};
    ::GetTempPathW(scratch.size(), scratch.data());
    environment["TMPDIR"] = with_own_paths(to_utf8(scratch.data()));
    environment["HOME"] = environment["USERPROFILE"];
    return environment;
}

std::string windows_folder() {
    NameBuffer folder{};
    ::GetSystemWindowsDirectoryW(folder.data(), folder.size());
    return from_windows_path(to_utf8(folder.data()));
}

std::vector<std::string> known_dlls() {
    const RegistryKey key(HKEY_LOCAL_MACHINE, LR"(SYSTEM\CurrentControlSet\Control\Session Manager\KnownDLLs)");
    std::vector<std::string> names;
    for (DWORD i = 0; !key.name_at(i, true).empty(); ++i)
        names.push_back(lowercase(key.text(L"", key.name_at(i, true))));
    return names;
}

// The keys are those of PEP 514.
std::string registered_python() {
    std::string newest;
    std::string python;
    for (HKEY top : {HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE}) {
        const RegistryKey key(top, LR"(Software\Python\PythonCore)");
        for (DWORD i = 0; !key.name_at(i, false).empty(); ++i) {
            const std::wstring release = key.name_at(i, false);
            const std::string folder = key.text(release + L"\\InstallPath", L"");
            if (folder.empty() || !version_less(newest, to_utf8(release))) continue;
            newest = to_utf8(release);
            python = join_path(with_own_paths(folder), "python.exe");
        }
    }
    return python;
}

}  // namespace libdoctor
