#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace libdoctor {

/// Where threads wait for a Lazy. std::atomic::wait will not do: on Windows, GCC 12's can miss the notification.
struct WaitingRoom {
    std::mutex mutex;
    std::condition_variable changed;

    static WaitingRoom& of(const void* address) {
        static std::array<WaitingRoom, 31> rooms;
        return rooms[std::hash<const void*>()(address) % rooms.size()];
    }
};

/// A value that is worked out on first use, by whichever thread comes first. If that throws, the next use tries again.
template <class T>
class Lazy {
public:
    template <class Make>
    const T& get(const Make& make) const {
        if (state_.load(std::memory_order_acquire) != State::ready && takes_turn()) {
            try {
                value_ = make();
            } catch (...) {
                end_turn(State::empty);
                throw;
            }
            end_turn(State::ready);
        }
        return value_;
    }

private:
    // A mutex would do, but is ten times as large, and a sweep has some of these for each path.
    enum class State : uint32_t { empty, in_work, awaited, ready };

    /// False if another thread has made the value meanwhile.
    bool takes_turn() const {
        for (;;) {
            State seen = State::empty;
            if (state_.compare_exchange_strong(seen, State::in_work)) return true;
            if (seen == State::ready) return false;
            WaitingRoom& room = WaitingRoom::of(this);
            std::unique_lock lock(room.mutex);
            seen = State::in_work;
            if (state_.compare_exchange_strong(seen, State::awaited) || seen == State::awaited) room.changed.wait(lock);
        }
    }

    void end_turn(State next) const {
        if (state_.exchange(next) != State::awaited) return;
        WaitingRoom& room = WaitingRoom::of(this);
        const std::scoped_lock lock(room.mutex);
        room.changed.notify_all();
    }

    mutable std::atomic<State> state_ = State::empty;
    mutable T value_{};
};

}  // namespace libdoctor
