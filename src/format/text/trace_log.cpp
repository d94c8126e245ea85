#include "format/text/trace_log.h"

#include <charconv>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "format/bytes.h"
#include "format/text/trace_records.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

/// Takes the NUL-ended fields off the front of a record.
class Fields {
public:
    explicit Fields(Bytes record) : rest_(record) {}

    std::string_view text() {
        const std::string_view field = rest_.string(0, "a field");
        rest_ = rest_.from(field.size() + 1, "a field");
        return field;
    }
    unsigned long number() { return leading_number(text()); }
    std::string_view rest() const { return rest_.text(); }

private:
    Bytes rest_;
};

std::vector<std::string_view> list_in(std::string_view fields) {
    return split_words(fields, std::string_view("\0", 1));
}

/// `mappings` is the text of /proc/PID/maps.
void locate(TracedCrash& crash, uint64_t address, std::string_view mappings) {
    const auto number = [](std::string_view digits) {
        uint64_t value = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
        return value;
    };
    for (const std::string_view line : split_words(mappings, "\n")) {
        const std::vector<std::string_view> words = split_words(line, " ");
        if (!has_slash(line) || words.size() < 3) continue;
        const std::string_view path = line.substr(line.find('/'));

        const uint64_t start = number(words[0]);
        if (address < start || address >= number(words[0].substr(words[0].find('-') + 1))) continue;
        crash.file = path;
        crash.offset = address - start + number(words[2]);
    }
}

class LogReader {
public:
    TraceLog read(std::string_view bytes) {
        log_.is_incomplete = bytes.size() >= largest_trace;
        try {
            for (Bytes rest(bytes, std::endian::native); !rest.empty();) {
                const Bytes record = rest.slice(0, rest.read<uint32_t>(0), "a record");
                read_record(Fields(record.from(4, "a record")));
                rest = rest.from(record.size(), "a record");
            }
        } catch (const Malformed&) {
            log_.is_incomplete = true;
        }
        for (const auto& [image, position] : images_)
            for (TracedOpen& open : log_.images[position].opens) open.at_end = last_seen_[{image, open.process}];
        log_.processes = processes_.size();
        return std::move(log_);
    }

private:
    using Owner = std::pair<unsigned long, unsigned long>;  ///< An image, and a process or thread in it.

    void read_record(Fields fields) {
        const std::string_view kind = fields.text();
        const unsigned long number = fields.number();
        const unsigned long process = fields.number();
        const Owner thread{number, fields.number()};
        const std::string_view directory = fields.text();
        const std::string_view subject = fields.text();
        const auto [known, is_new] = images_.try_emplace(number, log_.images.size());
        TracedImage& image = is_new ? log_.images.emplace_back() : log_.images[known->second];
        const auto [running, is_first_seen] = processes_.try_emplace(process, known->second);
        if (const size_t former = std::exchange(running->second, known->second); former != known->second)
            log_.images[former].content.insert(process);

        switch (static_cast<RecordKind>(kind.empty() ? '\0' : kind[0])) {
            case RecordKind::start:
                image.process = process;
                image.program = subject;
                image.directory = directory;
                image.environment = parse_environment(list_in(fields.rest()));
                return;
            case RecordKind::exec: {
                const TracedExec exec{std::string(subject), fields.number() != 0, fields.number() != 0,
                                      std::string(directory), parse_environment(list_in(fields.rest()))};
                const auto [position, is_first] = execs_.try_emplace(exec, log_.execs.size());
                ++(is_first ? log_.execs.emplace_back(exec, 0) : log_.execs[position->second]).second;
                // A program that the loader refuses leaves no record of its start.
                if (exec.existed) image.content.insert(process);
                return;
            }
            case RecordKind::chroot: image.has_changed_root = true; return;
            case RecordKind::open: {
                const TracedOpen open{.process = process,
                                      .directory = directory,
                                      .name = subject,
                                      .flags = fields.number(),
                                      .existed = fields.number() != 0,
                                      .caller = fields.text(),
                                      .before = snapshot({number, process}, fields.rest())};
                conclude(image, thread, {}, open.before);
                under_way_[thread] = image.opens.size();
                return image.opens.push_back(open);
            }
            case RecordKind::answer:
                if (const auto open = under_way_.find(thread); open != under_way_.end())
                    image.opens[open->second].was_error_read = true;
                [[fallthrough]];
            case RecordKind::result:
                if (!subject.empty())
                    image.last_error = {process, subject, kind[0] == static_cast<char>(RecordKind::answer),
                                        image.opens.size()};
                return conclude(image, thread, subject, snapshot({number, process}, fields.rest()));
            case RecordKind::touch:
                // A child asks the linker on its parent's behalf.
                if (subject.starts_with("-l"))
                    return image.touches.push_back(
                        {image.process, std::string(subject), false, false, image.opens.size()});
                return image.touches.push_back({process, join_path(directory, subject), fields.number() != 0,
                                                fields.number() != 0, image.opens.size()});
            case RecordKind::exit:
                log_.exited.insert(process);
                if (subject == "0")
                    image.content.insert(process);
                else
                    image.content.erase(process);
                return;
            case RecordKind::crash: {
                TracedCrash& crash = image.crash.emplace(TracedCrash{static_cast<int>(leading_number(subject))});
                const uint64_t address = fields.number();
                if (const auto open = under_way_.find(thread); fields.number() != 0 && open != under_way_.end())
                    crash.open = open->second;
                return locate(crash, address, fields.text());
            }
            case RecordKind::keep: break;
        }
        throw Malformed("a record is of an unknown kind");
    }

    void conclude(TracedImage& image, const Owner& thread, std::string_view error, Snapshot loaded) {
        const auto open = under_way_.extract(thread);
        if (!open) return;
        image.opens[open.mapped()].error = error;
        image.opens[open.mapped()].after = std::move(loaded);
    }

    Snapshot snapshot(const Owner& process, std::string_view fields) {
        if (fields.empty()) return nullptr;
        Snapshot& known = snapshots_[fields];
        if (!known) {
            std::vector<std::string_view> names = list_in(fields);
            std::ranges::sort(names);
            known = std::make_shared<const std::vector<std::string_view>>(std::move(names));
        }
        return last_seen_[process] = known;
    }

    TraceLog log_;
    std::map<unsigned long, size_t> images_;
    std::map<unsigned long, size_t> processes_;  ///< The image that each runs.
    std::map<TracedExec, size_t> execs_;
    std::map<Owner, size_t> under_way_;
    std::map<Owner, Snapshot> last_seen_;
    std::unordered_map<std::string_view, Snapshot> snapshots_;
};

}  // namespace

KeepRequest read_keep_request(std::string_view record) {
    constexpr int fields_before_directory = 4;
    Fields fields(Bytes(record, std::endian::native).from(4, "a record"));
    for (int i = 0; i < fields_before_directory; ++i) fields.text();
    return {std::string(fields.text()), std::string(fields.text()), std::string(fields.text()),
            std::string(fields.text()), parse_environment(list_in(fields.rest()))};
}

TraceLog read_trace_log(std::string_view bytes) { return LogReader().read(bytes); }

}  // namespace libdoctor
