// What a force term can ask of the engine: energies, sums, state, tables, observables and files.
//
// A term asks once, while it is made, and keeps the handles that it gets. The engine then allocates, totals over ranks,
// rewinds, checkpoints and writes all of that without more code. docs/extending.md has a recipe.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>

#include "device/global_sums.h"
#include "input/run_input.h"
#include "input/state.h"
#include "io/edr.h"

namespace mdmini {

/// A column of the global sums that counts towards the potential energy.
struct TermEnergy {
    int column;
};
/// Columns of the global sums, which `TermStep::sum` fills.
struct TermSums {
    Span columns;
};
/// Numbers that a term carries from step to step.
struct TermState {
    Span places;
};
/// An array that never changes.
template <class T> struct TermTable { int index; };
/// An array for a term's own use within a step, or between steps that are never repeated. No report copies it.
template <class T> struct TermBuffer { int index; };
/// An array in the host's memory that operations can reach too. For a few values, that is quicker than a copy.
template <class T> struct TermMailbox { int index; };

/// Holds the registered sums and state at the end of a step, for the host.
class TermValues {
public:
    TermValues() = default;
    /// The values are the totals of these `columns`, and then the state.
    TermValues(Span columns, std::vector<double> values) : columns_(columns), values_(std::move(values)) {}

    double operator[](TermEnergy energy) const { return values_.at(energy.column - columns_.begin); }
    std::span<const double> operator[](TermSums sums) const {
        return std::span(values_).subspan(sums.columns.begin - columns_.begin, sums.columns.size());
    }
    std::span<const double> operator[](TermState state) const {
        return std::span(values_).subspan(columns_.size() + state.places.begin, state.places.size());
    }

private:
    Span columns_{};
    std::vector<double> values_;
};

/// A term of the energy file that is not part of the potential energy.
struct Observable {
    std::string name, unit;
    std::function<double(const TermValues&)> value;
};

/// A text file that gets a row every `interval` steps of dynamics or a rerun. Unless a flag names it, it is ROLE.xvg,
/// or with -deffnm NAME_ROLE.xvg.
struct TermFile {
    enum class Naming {
        Usual,
        Short,      // With -deffnm it is NAME.xvg, if that is free.
        OnlyByFlag, // Without its flag, it is not written.
    };

    std::string role, header;
    int interval;
    /// Returns the row with its line end. The time is in ps.
    std::function<std::string(double time, const TermValues&)> row;
    Naming naming = Naming::Usual;
};

/// This is a block of the energy file, which is written every `interval` steps of dynamics or a rerun.
struct TermBlock {
    int interval;
    std::function<EdrBlock(const TermValues&)> contents;
};

/// An Outsider is another program that follows the run step by step, and keeps files of its own.
struct Outsider {
    std::function<void()> noteCheckpoint; // It holds the state before the next step.
    std::function<bool()> asksToStop;     // The answer must be the same on every rank.
};

/// A TermAlarm returns why the run must not go on, if that is so.
using TermAlarm = std::function<std::optional<std::string>(const TermValues&)>;

class TermRegistry {
public:
    explicit TermRegistry(const RunInput& input) {
        columns.begin = columns.end = sum::spin(input.motionGroupCount(), input.spinGroupCount());
        if (const std::optional<FreeEnergy>& fe = input.parameters.freeEnergy)
            perturbed = addSums(sum::perturbed::foreign(fe->allStates().end));
        if (const int count = input.parameters.energyGroupCount; count > 1)
            groups = addSums(sum::groups::pair(count - 1, count - 1, count) + sum::groups::perPair);
    }

    /// The energy gets this name in the log and the energy file, just before "Potential".
    TermEnergy addEnergy(std::string name) {
        return energies.emplace_back(std::move(name), TermEnergy{addSums(1).columns.begin}).second;
    }
    TermSums addSums(int count) {
        columns.end += count;
        return {{columns.end - count, columns.end}};
    }
    /// Checkpoints know the state by its name. Every rank has a copy, and must change it alike. Each report copies it
    /// to the host, so it should be small.
    TermState addState(const std::string& name, const std::vector<double>& initial);
    /// This is state that gathers a file's next row, and starts as zeros. It stays with the file when replicas swap.
    TermState addTally(const std::string& name, std::size_t count) {
        tallies.insert(name);
        return addState(name, std::vector<double>(count));
    }
    /// This is state that checkpoints do not keep. It starts as zeros, also in a run that continues.
    TermState addScratch(std::size_t count) {
        initialState.resize(initialState.size() + count);
        return {{static_cast<int>(initialState.size() - count), static_cast<int>(initialState.size())}};
    }
    template <class T> TermTable<T> addTable(const std::vector<T>& values) {
        const std::span bytes = std::as_bytes(std::span(values));
        tables.emplace_back(bytes.begin(), bytes.end());
        return {static_cast<int>(tables.size()) - 1};
    }
    template <class T> TermBuffer<T> addBuffer(std::size_t count) { return {addTable(std::vector<T>(count)).index}; }
    template <class T> TermMailbox<T> addMailbox(std::size_t count) {
        mailboxBytes.push_back(count * sizeof(T));
        return {static_cast<int>(mailboxBytes.size()) - 1};
    }
    void addObservable(Observable observable) { observables.push_back(std::move(observable)); }
    void addFile(TermFile file) { files.push_back(std::move(file)); }
    void addBlock(TermBlock block) { blocks.push_back(std::move(block)); }
    /// It is asked at least every 100 steps. Dynamics then stops soon after, with a checkpoint and an error.
    void addAlarm(TermAlarm alarm) { alarms.push_back(std::move(alarm)); }
    /// Steps at this interval may wait for the device, and are never repeated after a list overflow. That is slower,
    /// since their batches run without graphs.
    void needHostEvery(int interval) { hostIntervals.push_back(interval); }

    /// With one, -reprod does not repeat steps after a restart, and so does not give the bytes of an unbroken run.
    void addOutsider(Outsider outsider) { outsiders.push_back(std::move(outsider)); }

    // The rest is for the engine.

    /// Returns the state of all terms as one array. What `stored` lacks has its initial value. Throws if a length
    /// differs.
    std::vector<double> joinState(const State& stored) const;
    void splitState(const std::vector<double>& joined, State& to) const;
    std::optional<std::string> firstAlarm(const TermValues& values) const;
    std::vector<EdrBlock> dueBlocks(std::int64_t step, const TermValues& values) const;
    /// Returns a report's values before any step has been run.
    TermValues zeros() const { return {columns, std::vector<double>(columns.size() + initialState.size())}; }

    Span columns{};
    TermSums perturbed{}; // of a free-energy run
    TermSums groups{};    // of a run with energy groups
    std::vector<std::pair<std::string, TermEnergy>> energies;
    std::map<std::string, TermState> states;
    std::set<std::string> tallies; // These are among the states.
    std::vector<double> initialState;
    std::vector<std::vector<std::byte>> tables;
    std::vector<std::size_t> mailboxBytes;
    std::vector<Observable> observables;
    std::vector<TermFile> files;
    std::vector<TermBlock> blocks;
    std::vector<Outsider> outsiders;
    std::vector<TermAlarm> alarms;
    std::vector<int> hostIntervals;
};

} // namespace mdmini
