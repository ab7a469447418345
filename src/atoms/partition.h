// This file deals the atoms out to the ranks at every search, and keeps the halo up to date. It all runs on the device.
#pragma once

#include "atoms/atom_arrays.h"
#include "atoms/halo.h"
#include "atoms/layout.h"
#include "atoms/mailing.h"
#include "atoms/migration.h"
#include "comm/rank_sums.h"
#include "model/update_groups.h"

namespace mdmini {

/// This is a table of bonded terms on the device; see FindPartners.
struct TermsToComplete {
    int count;
    TermList terms;
    int* atomOfBatch;
};

/// A Partition gives its rank the home atoms and the halo. Its methods are collective.
///
/// Until the atoms are sorted, their positions are staged: first the saved atoms, then those that have come to stay,
/// and then the halo. An atom's place there serves as its slot.
template <ComputeDevice Device> class Partition {
public:
    Partition(Device& device, const Model& model, const AtomArrays<Device>& atoms, const Decomposition& split,
              Transport& transport)
        : Partition(device, model, atoms, split, transport, findLeaders(model)) {}

    /// Returns whole update groups for this rank to start from.
    const std::vector<int>& firstAtoms() const { return firstAtoms_; }
    /// Returns the leader of each atom's update group, in the device's memory.
    const int* leaders() const { return leaderOf_.data(); }

    /// Moves the boundaries, migrates the saved atoms, brings in a halo that is `reach` wide, and sorts both.
    void sortSavedAtoms(double reach, std::span<const TermsToComplete> tables) const {
        device_.timed(Part::Partition, [&] {
            const AtomCopies saved = atoms_.saved().view();
            device_.forEach(atomCount_, FillWith{staged().slotOf, Particles::absent});
            device_.forEach(saved.items().places(), StageSavedAtoms{staged(), saved});
            for (int axis = 0; axis < 3; ++axis) balance(axis);
            migrate();
            request(tables);
            importHalo(static_cast<float>(reach));
        });
        int* slotOf = staged().slotOf;
        device_.timed(Part::Sort, [&] {
            atoms_.sort(positions_.data(), slotOf);
            device_.forEach(halo_.sentRoom(), FindSlots{halo_.sent(), slotOf});
            device_.forEach(halo_.receivedRoom(), FindSlots{halo_.received(), slotOf});
        });
    }

    /// Has the next boundaries even out the pair lists too, which have taken so many chunks.
    void weighLists(const unsigned* chunks, int entriesPerChunk) const {
        device_.forEach(1, MeasureWork{atoms_.particles(), chunks, entriesPerChunk, workPerAtom_.data()});
    }

    void refreshHalo() const {
        Float4 *xq = atoms_.particles().xq, *arrivals = positions_.data() + haloStart();
        halo_.send(xq, nullptr, arrivals);
        device_.forEach(halo_.receivedRoom(), UnpackValues{halo_.received(), arrivals, xq});
    }

    /// Makes room for the last migration. If that had overflowed, it returns true, and the other counts mean nothing.
    /// The first migration from a checkpoint may be of nearly all atoms, and so its room is given up again.
    bool fitMigration() {
        constexpr int haloPerMigrant = 8;
        std::vector<int> least = halo_.rooms();
        for (int& room : least) room /= haloPerMigrant;
        return migrants_.fit(least);
    }
    void fitHalo() {
        halo_.fit(halo_.rooms());
        wanted_.fit();
    }
    /// This follows any change of room, the atoms' too.
    void allocate() {
        const int length = Requests::sides + std::ranges::max(ranks_.gather(wanted_.items().room));
        ownRequests_ = {device_, "own requests", length};
        requests_ = {device_, "requests", length * ranks_.size()};
        velocities_ = {device_, "migrants' velocities", migrants_.receivedRoom()};
        positions_ = {device_, "staged positions", haloStart() + halo_.receivedRoom()};
    }

private:
    Partition(Device& device, const Model& model, const AtomArrays<Device>& atoms, const Decomposition& split,
              Transport& transport, const std::vector<int>& leaders)
        : device_(device), atoms_(atoms), ranks_(split.ranks), transport_(transport), atomCount_(model.atoms.size()),
          grid_(split.layout.grid()), balances_(split.options.balances), leaderOf_(device, "group leaders", leaders),
          firstAtoms_(split.layout.firstAtoms(model.input, leaders, ranks_.index())) {
        for (int axis = 0; axis < 3; ++axis) placeBoundaries(axis);
    }

    Boundaries boundaries() const { return {grid_, starts_.data()}; }
    int haloStart() const { return atoms_.home().items().room + migrants_.receivedRoom(); }
    Particles staged() const {
        Particles particles = atoms_.particles();
        particles.xq = positions_.data();
        particles.homeSlots = haloStart();
        return particles;
    }
    GroupPlaces groups() const { return {staged(), leaderOf_.data()}; }

    void placeBoundaries(int axis) const {
        device_.forEach(boundaries().piecesBefore(axis), PlaceBoundaries{boundaries(), axis, histograms_.data()});
    }

    void balance(int axis) const {
        if (!balances_ || grid_[axis] == 1) return;
        constexpr int samplesPerDomain = 30000;
        const int stride = atomCount_ / ranks_.size() / samplesPerDomain + 1;
        device_.forEach(atoms_.saved().view().items(),
                        CountWork{groups(), boundaries(), axis, stride, workPerAtom_.data(), histograms_.data()});
        sums_.complete(histograms_.data(), boundaries().piecesBefore(axis) * grid_[axis] * Boundaries::binsPerPart);
        placeBoundaries(axis);
    }

    void migrate() const {
        const Particles particles = staged();
        const int first = particles.home.room, arrivals = migrants_.receivedRoom();
        device_.forEach(atoms_.saved().view().items(),
                        ListEmigrants{groups(), boundaries(), ranks_.index(), migrants_.start(particles.status)});
        migrants_.sendLists();
        migrants_.send(particles.xq, particles.slotOf, particles.xq + first);
        migrants_.send(particles.v, nullptr, velocities_.data());
        device_.forEach(migrants_.sentRoom(), AssignSlots{migrants_.sent(), particles.slotOf, Particles::absent, 0});
        device_.forEach(arrivals, AssignSlots{migrants_.received(), particles.slotOf, first, 1});
        device_.forEach(arrivals, UnpackValues{migrants_.received(), velocities_.data(), particles.v});
        atoms_.home().select(particles);
    }

    void request(std::span<const TermsToComplete> tables) const {
        const Particles particles = staged();
        for (const auto& [count, terms, atomOfBatch] : tables)
            device_.forEach(count, FindPartners{particles, terms, atomOfBatch});
        wanted_.select(particles.slotOf, {Requests::wanted, Requests::wanted + 1}, particles.status);
        device_.forEach(static_cast<int>(ownRequests_.size()), WriteRequest{wanted_.items(), ownRequests_.data()});
        device_.forEach(particles.home, MeasureOverhang{groups(), boundaries(), ranks_.index(), ownRequests_.data()});
        transport_.exchange(ownRequests_.data(), requests_.data(),
                            Route::toAll(ranks_.size(), ownRequests_.size() * sizeof(int)));
    }

    void importHalo(float reach) const {
        const Particles particles = staged();
        const Requests requests{boundaries(), requests_.data(), static_cast<int>(ownRequests_.size()), ranks_.index(),
                                reach};
        const ListNearAtoms list{particles, requests, halo_.start(particles.status)};
        device_.forEach(particles.home, list);
        device_.forEach(static_cast<int>(requests_.size()), ListWantedAtoms{list});
        halo_.sendLists();
        halo_.send(particles.xq, particles.slotOf, particles.xq + haloStart());
        device_.forEach(halo_.receivedRoom(), AssignSlots{halo_.received(), particles.slotOf, haloStart(), 1});
        atoms_.halo().select(particles.slotOf, {haloStart(), Requests::wanted}, particles.status);
    }

    Device& device_;
    const AtomArrays<Device>& atoms_;
    Ranks& ranks_;
    Transport& transport_;
    int atomCount_;
    IVec3 grid_;
    bool balances_;
    ArrayOn<Device, int> leaderOf_;
    std::vector<int> firstAtoms_;

    ArrayOn<Device, float> starts_{device_, "boundaries", 3 * ranks_.size()};
    ArrayOn<Device, double> histograms_{device_, "histograms of work", Boundaries::binsPerPart* ranks_.size()};
    ArrayOn<Device, int> workPerAtom_{device_, "work of an atom", std::vector{1}};
    RankSums<Device> sums_{device_, &transport_, ranks_.size(), static_cast<int>(histograms_.size())};

    Mailing<Device> migrants_{device_, ranks_, transport_}, halo_{device_, ranks_, transport_};
    Selection<Device> wanted_{device_, true, static_cast<std::size_t>(atomCount_)};
    ArrayOn<Device, int> ownRequests_, requests_;
    ArrayOn<Device, Float4> positions_, velocities_;
};

} // namespace mdmini
