#include "run/replicas/replica_exchange.h"

#include "physics/box.h"
#include "run/replicas/agreement.h"

namespace mdmini {
namespace {

/// Returns the mean ref-p of the axes that the barostat moves, or 0 without one.
double referencePressure(const Parameters& p) {
    double sum = 0;
    int axes = 0;
    for (int axis = 0; axis < 3 && p.hasBarostat(); ++axis) {
        if (p.compressibility[axis][axis] == 0) continue;
        sum += p.refP[axis][axis];
        ++axes;
    }
    return sum / std::max(axes, 1);
}

/// Returns the parts of a state that belong to its configuration.
std::vector<std::span<std::byte>> movingParts(State& state, const TermRegistry& terms) {
    std::vector<std::span<std::byte>> parts;
    const auto add = [&](auto... values) { (parts.push_back(std::as_writable_bytes(values)), ...); };
    add(std::span(&state.box, 1), std::span(&state.boxVelocity, 1), std::span(&state.pressure, 1),
        std::span(&state.barostatWork, 1), std::span(state.baths), std::span(state.x), std::span(state.v));
    for (auto& [name, values] : state.terms)
        if (!terms.tallies.contains(name)) add(std::span(values));
    return parts;
}

} // namespace

ReplicaExchange::ReplicaExchange(Job& job, Ranks& own, const Membership& membership)
    : options_(job.options.exchange), own_(own), all_(*membership.coupled), member_(membership.index),
      count_(membership.count), atomCount_(job.input.topology.atomCount),
      hasBarostat_(job.input.parameters.hasBarostat()) {
    requireExchangeable(job, all_);
    matchCheckpoints(job, own, all_);
    const Parameters& p = job.input.parameters;
    replicas_ = gatherMembers(
        all_, count_,
        Replica{p.temperatureGroups[0].refT, referencePressure(p), 0, 0, p.freeEnergy ? p.freeEnergy->state : 0});
    history_.reseed(options_.seed.value_or(static_cast<std::uint32_t>(all_.gather(p.seed).front())));
}

void ReplicaExchange::resume(const std::optional<Checkpoint>& restart) {
    // The first member's history holds for all, since their checkpoints may come from different runs.
    const bool provides = all_.isRoot() && restart && restart->state.terms.contains(exchangeHistoryName);
    history_.resume(
        all_.gatherLists(provides ? restart->state.terms.at(exchangeHistoryName) : std::vector<double>()).front());
    if (options_.seed) history_.reseed(*options_.seed);
}

void ReplicaExchange::store(Checkpoint& checkpoint) const {
    checkpoint.state.terms[exchangeHistoryName] = history_.numbers();
}

std::string ReplicaExchange::describe() const {
    std::string temperatures = "\n", states = "\n", pressures = "\nRepl  p";
    for (const Replica& replica : replicas_) {
        temperatures += fmt::format(" {:5.1f}", replica.temperature);
        states += fmt::format(" {:3}", replica.state);
        pressures += fmt::format(" {:5.2f}", replica.pressure);
    }
    const auto differs = [&](auto member) {
        return std::ranges::count(replicas_, replicas_.front().*member, member) < count_;
    };
    std::string kind = "temperature" + temperatures;
    if (differs(&Replica::state))
        kind =
            differs(&Replica::temperature) ? "temperature and lambda state" + temperatures + states : "lambda" + states;
    return fmt::format("Repl  There are {} replicas:\nReplica exchange in {}{}\n"
                       "Replica exchange interval: {}\nReplica random seed: {}\n",
                       count_, kind, hasBarostat_ ? pressures : "", options_.interval, history_.seed());
}

bool ReplicaExchange::attempt(std::int64_t step, double time, const DhdlSample& energies, const DMat3& box, Log& log) {
    Replica own = replicas_[member_];
    own.potential = energies.potential;
    own.volume = volume(box);
    replicas_ = gatherMembers(all_, count_, own);
    const bool isInLambda = std::ranges::count(replicas_, own.state, &Replica::state) < count_;
    if (isInLambda) foreign_ = all_.gatherLists(energies.foreign);
    for (int member = 0; isInLambda && member < count_; ++member)
        replicas_[member].foreign = foreign_[member * own_.size()];

    const auto parity = static_cast<int>(step / options_.interval % 2);
    const Attempt outcome = triesNeighbours() ? tryNeighbours(replicas_, parity, history_.seed(), step)
                                              : tryAnyPairs(replicas_, options_.trials, history_.seed(), step);
    history_.add(outcome, parity);
    log.write(fmt::format("Replica exchange at step {} time {:.5f}\n{}", step, time,
                          triesNeighbours() ? history_.describeNeighbours(outcome, member_, hasBarostat_)
                                            : history_.describeAnyPairs(outcome)));
    sources_ = outcome.sources;
    return sources_[member_] != member_;
}

State ReplicaExchange::swap(State state, const TermRegistry& terms) {
    const int source = sources_[member_];
    state.x.resize(atomCount_);
    state.v.resize(atomCount_);
    const std::vector<std::span<std::byte>> parts = movingParts(state, terms);
    std::vector<std::byte> bytes;
    if (own_.isRoot()) {
        for (const std::span<std::byte> part : parts) bytes.insert(bytes.end(), part.begin(), part.end());
        const auto receiver = static_cast<int>(std::ranges::find(sources_, member_) - sources_.begin());
        all_.pass(bytes, receiver * own_.size(), source * own_.size());
    }
    if (own_.size() > 1) bytes = own_.gatherLists(bytes).front();
    std::span<const std::byte> rest = bytes;
    for (const std::span<std::byte> part : parts) {
        std::ranges::copy(rest.first(part.size()), part.begin());
        rest = rest.subspan(part.size());
    }

    const double warming = replicas_[member_].temperature / replicas_[source].temperature;
    for (Vec3& v : state.v) v = static_cast<float>(std::sqrt(warming)) * v;
    for (BathState& bath : state.baths) bath.kinetic = warming * bath.kinetic;
    if (replicas_[member_].state != replicas_[source].state) state.hasKinetic = false; // The masses may differ.
    return state;
}

} // namespace mdmini
