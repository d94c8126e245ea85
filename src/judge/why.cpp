#include <set>

#include "diagnose/core/search_paths.h"
#include "diagnose/core/unresolved.h"
#include "diagnose/files/files.h"
#include "judge/listing.h"
#include "support/demangle.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

std::string describe_outcome(const Context& context, const Attempt& attempt) {
    switch (attempt.outcome) {
        case Outcome::taken: return "found";
        case Outcome::refused: return "found, but it cannot be loaded";
        case Outcome::wrong_architecture: return "skipped: it is for " + architecture_at(context, attempt.path);
        case Outcome::wrong_kernel: return "skipped: it is for a newer kernel, or another system";
        case Outcome::ignored_for_privilege: return "ignored: the program runs with extra rights";
        case Outcome::ignored_for_token: return "ignored: a $ variable in the list has no value";
        case Outcome::ignored_for_flag: return "ignored: -z nodefaultlib";
        case Outcome::unopened: break;
    }
    if (attempt.path.empty()) return "no entry";
    if (attempt.error != Errno::no_entry) return error_text(attempt.error);
    return context.files().read_link(attempt.path) ? "a broken link" : "no such file";
}

bool is_about(const Context& context, const Request& request, const std::string& name) {
    const std::string_view stem = library_stem(request.name);
    if (request.name == name || base_name(request.name) == name || stem == name || stem == "lib" + name) return true;
    for (const std::string& start : {name + ".", "lib" + name + "."})
        if (base_name(request.name).starts_with(start)) return true;
    return request.object != no_object && has_slash(name) &&
           context.files().is_same_file(name, context.process[request.object.value()].path);
}

Answer::Search describe_search(const Context& context, const Request& request) {
    const Process& process = context.process;
    Answer::Search search{.library = request.name};
    if (request.object != no_object) search.path = process[request.object.value()].path;
    for (const ObjectId id : chain_to(process, request.requester)) search.chain.push_back(process[id].path);
    // The stand-in program has libc before anybody asks, so its search is shown for those who do.
    const Request* first = request.object == no_object ? nullptr : process.request_for(request.object.value());
    for (const Attempt& attempt : (first != nullptr && first->purpose == Purpose::stand_in ? *first : request).attempts)
        search.places.push_back({.path = attempt.path,
                                 .via = std::string(name_of(attempt.via)),
                                 .owner = attempt.owner == no_object ? "" : process[attempt.owner.value()].path,
                                 .outcome = describe_outcome(context, attempt)});
    return search;
}

/// The symbols that the user's word stands for. A C++ name, with or without its parameters, may stand for several.
std::set<std::string> symbols_meant(const Context& context, std::string_view word) {
    const Process& process = context.process;
    word = word.substr(0, word.find('@'));
    if (const std::string_view prefix = context.platform().symbol_prefix; word.starts_with(prefix) && !is_mangled(word))
        word.remove_prefix(prefix.size());
    std::set<std::string> names{std::string(word)};
    const std::string_view qualified = word.substr(0, word.find_first_of("(<"));
    const std::string_view last_part = qualified.substr(qualified.find_last_of(": ~") + 1);
    const auto consider = [&](std::string_view name) {
        if (!is_mangled(name) || (!last_part.starts_with("operator") && !has_part(name, last_part))) return;
        const std::string readable = demangle(name);
        if (readable == word || (readable.starts_with(word) && contains(std::string_view("(["), readable[word.size()])))
            names.emplace(name);
    };
    if (is_mangled(word)) return names;
    for (const Object& object : process.objects) {
        for (const Definition& definition : object.binary->exports()) consider(definition.name);
        for (size_t i = 0; i < object.bindings.size(); ++i) consider(object.binary->references()[i].name.text());
    }
    return names;
}

void add_symbol(Answer& answer, const Process& process, const SymbolName& name) {
    std::vector<ObjectId> order = process.stages.empty() ? std::vector<ObjectId>() : process.stages.back().scope;
    const size_t in_scope = order.size();
    for (ObjectId id = 0; id < process.objects.size(); ++id) add_once(order, id);

    std::set<std::pair<ObjectId, std::string_view>> winners;
    for (const ObjectId id : order) {
        const Object& object = process[id];
        for (size_t i = 0; i < object.bindings.size(); ++i) {
            const Reference& reference = object.binary->references()[i];
            if (reference.name.text() != name.text()) continue;
            const auto [provider, definition] = object.bindings[i];
            const std::string to = provider == no_object ? "" : process[provider.value()].path;
            if (provider != no_object)
                winners.emplace(provider.value(), process[provider.value()].binary->definition(definition).version);
            if (i > 0 && object.binary->references()[i - 1].index == reference.index && answer.uses.back().to == to)
                continue;
            answer.uses.push_back({describe_symbol(*object.binary, name.text(), object.binary->version_of(reference)),
                                   object.path, to, reference.weak});
        }
    }
    for (size_t position = 0; position < order.size(); ++position) {
        const Object& object = process[order[position]];
        for (const Definition& definition : object.binary->exports_named(name))
            answer.providers.push_back({describe_symbol(*object.binary, name.text(), definition.version), object.path,
                                        winners.contains({order[position], definition.version}), position < in_scope});
    }
}

}  // namespace

Answer answer_why(const Context& context, const std::string& name) {
    Answer answer{.name = name};
    for (const Request& request : context.process.requests)
        if (request.purpose != Purpose::stand_in && is_about(context, request, name))
            answer.searches.push_back(describe_search(context, request));
    for (const std::string& symbol : symbols_meant(context, name))
        add_symbol(answer, context.process, std::string_view(symbol));
    return answer;
}

}  // namespace libdoctor
