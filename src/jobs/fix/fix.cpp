#include "jobs/fix/fix.h"

#include <set>

#include <fmt/format.h>

#include "environment/ld_conf.h"
#include "format/elf/elf_file.h"
#include "jobs/fix/plan.h"
#include "judge/session.h"
#include "libdoctor/error.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"
#include "system/replace_file.h"

namespace libdoctor {
namespace {

constexpr unsigned most_rounds = 6;  // A library that is found at last may have needs of its own.

std::set<std::string_view> own_names_of(const Binary& binary) {
    std::set<std::string_view> names;
    for (const Definition& each : binary.exports())
        if (each.is_function && !each.weak && !matches_any(each.name, "_init _fini")) names.insert(each.name);
    return names;
}

bool are_builds_of_one_file(const Binary& one, const Binary& other) {
    if (one.is_program() != other.is_program() || one.soname() != other.soname() ||
        one.architecture().format != other.architecture().format)
        return false;
    if (!one.soname().empty() || (!one.build_id().empty() && one.build_id() == other.build_id())) return true;
    // A fixed copy needs all that its original does.
    if (one.is_program())
        return std::ranges::all_of(other.needed_names(), [&](std::string_view name) {
            return has_slash(name) || contains(one.needed_names(), name);
        });
    const std::set<std::string_view> names = own_names_of(one);
    return names.empty() ||
           std::ranges::any_of(own_names_of(other), [&](std::string_view name) { return names.contains(name); });
}

class Fixer {
public:
    Fixer(const std::string& word, const Settings& settings, const FixOptions& options)
        : options_(options), session_(settings), word_(word) {}

    TargetReport run() {
        if (auto damage = session_.boundary.attempt(word_, [&] { edit(); })) {
            last_.report = std::move(*damage);
            outcome_.obstacle = "it, or a library of it, is damaged";
        }
        if (outcome_.obstacle.empty() && !options_.dry_run && !(options_.in_place && outcome_.edits.empty())) write();
        last_.report.mending = outcome_;
        return std::move(last_.report);
    }

private:
    void examine(Session& session, Target target) {
        last_.repairs.clear();
        last_.report = session.boundary.judge(word_, [&] {
            last_ = session.examiner.judge(session.examiner.load(std::move(target)));
            return last_.report;
        });
    }

    void rewrite(const Edits& edits) {
        bytes_ = {};
        // In the order of BinaryFormat.
        constexpr std::array rewriters{rewrite_elf, rewrite_macho, rewrite_pe};
        Rewritten copy =
            rewriters.at(static_cast<size_t>(original_->any_binary()->architecture().format))(*original_, edits);
        bytes_ = MappedFile::holding(std::move(copy.bytes));
        remark_ = std::move(copy.remark);
    }

    void edit() {
        target_ = session_.resolve(word_);
        examine(session_, target_);
        path_ = last_.report.path;
        original_ = session_.loader.store().open(files(), path_).or_empty();
        if (!original_ || original_->any_binary() == nullptr ||
            (elf_of(*original_) != nullptr && elf_of(*original_)->dynamic().entries().empty())) {
            outcome_.obstacle = "only a program or library that is whole and dynamically linked can be edited";
        } else if (target_.launch.platform_id == PlatformId::android) {
            outcome_.obstacle = "a library for Android has to be rebuilt, and cannot be edited";
        } else {
            choose_destination();
            edit_until_it_loads();
        }
    }

    const FileTree& files() const { return *target_.launch.files; }

    /// Only an earlier copy may be replaced, as `-o *.so` would otherwise destroy the first library.
    void require_replaceable(const FileStatus& existing) {
        const std::string& output = options_.output;
        if (existing.id == original_->status.id)
            throw Error(output + " is the target itself. To replace it, use --in-place");
        if (existing.type != FileType::regular) throw Error(output + " exists, and is not a regular file");
        std::vector<std::string> inputs{target_.launch.program};
        for (const Open& open : target_.launch.opens) inputs.push_back(open.library);
        for (const LoadedObject& object : last_.report.objects) inputs.push_back(object.path);
        for (const Finding& finding : last_.report.findings)
            for (const RelatedFile& related : finding.related) inputs.push_back(related.path);
        for (const std::string& input : inputs)
            if (files().status(input).or_empty().id == existing.id)
                throw Error(output + " is a file that the target needs");
        const FilePointer file = session_.loader.store().open(*open_disk(), destination_).or_empty();
        const Binary* earlier = file ? file->any_binary() : nullptr;
        if (existing.size > 0 && (earlier == nullptr || !are_builds_of_one_file(*earlier, *original_->any_binary())))
            throw Error(fmt::format("{} exists, and is not a copy of {}. Name another file, or remove it first", output,
                                    word_));
    }

    void choose_destination() {
        const Sysroot& sysroot = session_.sysroot;
        judged_at_ = path_;
        if (options_.output.empty()) {
            if (options_.in_place && !open_disk()->is_file(sysroot.on_disk(files().resolved(path_))))
                throw Error("a file inside an image cannot be replaced. Use --output");
            destination_ = sysroot.on_disk(files().resolved(path_));
            return;
        }
        const auto disk = open_disk();
        destination_ = disk->resolved(options_.output);
        if (const auto existing = disk->status(destination_)) require_replaceable(*existing);
        // A copy that is made for a root, and written outside it, is meant to take the original's place.
        judged_at_ = sysroot.is_root() ? sysroot.under_root(destination_).value_or(path_) : disk->tidy(options_.output);
    }

    std::string origin_at(const std::string& path) const {
        return directory_of(target_.kind == TargetKind::program || target_.launch.platform().resolves_origin
                                ? files().resolved(path)
                                : path);
    }

    void edit_until_it_loads() {
        const bool is_privileged = original_->status.has_set_id_bit() || files().has_capabilities(path_);
        Plan plan(*original_, target_.launch, origin_at(judged_at_), !is_privileged);
        plan.move_from(origin_at(path_));
        plan.add({.interpreter = options_.interpreter});
        for (const std::string& entry : options_.added_paths) plan.add_entry(entry);
        bytes_ = original_->contents;

        Edits applied;
        try {
            for (unsigned round = 0; round < most_rounds; ++round) {
                for (const Repair& repair : last_.repairs) plan.add(repair);
                if (plan.edits() == applied && (round > 0 || judged_at_ == path_)) break;
                if (plan.edits() != applied) rewrite(plan.edits());
                applied = plan.edits();
                // A session would keep the copy of every round.
                Session of_round(session_.settings, session_.sysroot);
                examine(of_round, target_with_copy());
            }
            if (!remark_.empty()) last_.report.remarks.push_back(remark_);
            if (last_.report.verdict == Verdict::fails)
                outcome_.obstacle =
                    applied == Edits() ? "no edit of this file would fix it" : "the copy would still fail";
        } catch (const RewriteError& error) {
            outcome_.obstacle = error.what();
        }
        outcome_.edits = plan.in_words();
    }

    Target target_with_copy() const {
        const auto tree = std::make_shared<LayeredTree>(target_.launch.files);
        tree->add_file(files().resolved(judged_at_), bytes_, original_->status);
        Target copy = target_;
        copy.launch.files = tree;
        copy.path = judged_at_;
        (copy.kind == TargetKind::program ? copy.launch.program : copy.launch.opens.back().library) = judged_at_;
        return copy;
    }

    /// ldconfig would take lib*.so.orig for a newer release, and point the soname's link at it.
    std::string backup_name() const {
        const std::string directory = directory_of(files().resolved(path_));
        std::vector<std::string> scanned = read_ld_conf(files());
        scanned.insert(scanned.end(), {"/lib", "/lib64", "/usr/lib", "/usr/lib64"});
        const bool is_scanned = std::ranges::any_of(
            scanned, [&](const std::string& each) { return files().is_same_file(each, directory); });
        return fmt::format(fmt::runtime(is_scanned ? "orig.{}" : "{}.orig"), base_name(destination_));
    }

    void remark_on_lost_rights(bool had_capabilities) {
        const FileStatus& before = original_->status;
        const auto disk = open_disk();
        const FileStatus now = disk->status(destination_).or_empty();
        const std::string path = shell_path(destination_);
        std::vector<std::string>& remarks = last_.report.remarks;
        const bool lost_bits = (before.mode & ~now.mode & 06000U) != 0;
        const bool lost_owner =
            (options_.in_place || lost_bits) && (now.owner != before.owner || now.group != before.group);
        if (lost_owner)
            remarks.push_back(fmt::format("Its owner and group were not kept. As root: chown {}:{} {}", before.owner,
                                          before.group, path));
        if (lost_bits)
            remarks.push_back(fmt::format("Its setuid or setgid bit was not kept. To set it{}: chmod {:o} {}",
                                          lost_owner ? ", after that" : "", before.mode, path));
        if (had_capabilities && !disk->has_capabilities(destination_))
            remarks.emplace_back("Its file capabilities were not kept. getcap shows those of the original.");
    }

    void write() {
        const bool had_capabilities = files().has_capabilities(path_);
        try {
            Replacement replacement(destination_, bytes_.bytes(), session_.sysroot.on_disk(files().resolved(path_)),
                                    options_.in_place);
            if (!session_.loader.store().shrunken_files().empty())
                throw Error("a file was truncated while it was being read. Nothing was changed");
            if (options_.in_place)
                outcome_.backup = keep_backup(destination_, join_path(directory_of(destination_), backup_name()));
            replacement.commit();
            remark_on_lost_rights(had_capabilities);
            outcome_.written = destination_;
        } catch (const std::system_error& error) {
            throw Error(fmt::format("{}. Nothing was changed", error.what()));
        }
    }

    const FixOptions& options_;
    Session session_;
    const std::string& word_;
    Target target_;
    Examination last_;
    std::string path_;         ///< The original, as the judged system sees it.
    std::string judged_at_;    ///< The copy, likewise.
    std::string destination_;  ///< The copy, on this machine.
    FilePointer original_;
    MappedFile bytes_;
    std::string remark_;
    Mending outcome_;
};

}  // namespace

TargetReport fix_file(const std::string& word, const Settings& settings, const FixOptions& options) {
    return Fixer(word, settings, options).run();
}

}  // namespace libdoctor
