#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace libdoctor {

/// The Python that a script is read for.
struct PythonTarget {
    std::string platform = "linux";  ///< As sys.platform.
    std::string version;             ///< Such as "3.12". May be empty.
    bool is_main = false;            ///< The script is run, and not imported.
};

/// Nothing stands for "it depends on what cannot be seen".
using Truth = std::optional<bool>;

/// Works out the tests by which scripts choose their imports: the platform, the version, and flags that they set.
class PythonConditions {
public:
    using Tokens = std::span<const std::string_view>;

    explicit PythonConditions(const PythonTarget& target) : target_(target) {}

    Truth evaluate(Tokens tokens, unsigned depth = 0) const;

    /// A name that is given different values has an unknown one.
    void assign(std::string_view name, Truth value);

private:
    Truth evaluate_term(Tokens tokens) const;
    Truth compare_version(Tokens tokens) const;

    const PythonTarget& target_;
    std::map<std::string_view, Truth> flags_;
};

/// The position of the first such token outside all brackets, or the size.
size_t find_outside_brackets(PythonConditions::Tokens tokens, std::string_view wanted);

}  // namespace libdoctor
