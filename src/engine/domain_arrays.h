// All that a device holds of one domain. Each subject owns its arrays, and this only gathers them.
#pragma once

#include "engine/global_state.h"
#include "forces/bonded/bonded_arrays.h"
#include "forces/groups/group_energies.h"
#include "forces/perturbed/perturbed_arrays.h"
#include "forces/pme/pme_atoms.h"
#include "integrate/site_arrays.h"
#include "integrate/slow_forces.h"
#include "integrate/update_arrays.h"

namespace mdmini {

/// Addresses never change, because recorded graphs hold them. The pair lists are the one exception.
template <ComputeDevice Device> struct DomainArrays {
    DomainArrays(const GlobalState<Device>& globalState, Domain tables)
        : global(globalState), domain(std::move(tables)) {
        allocateLists();
    }

    /// Gives the pair lists the radii and the room that `global` now asks for.
    void allocateLists() {
        pairs.allocateLists(global.plan, global.capacity);
        perturbed.allocateList(global.capacity);
    }

    void addPerturbedForces(StepWork work) const {
        if (perturbed.itemCount() == 0) return;
        global.device.timed(Part::Perturbed, [&] {
            global.device.forEach(perturbed.itemCount(),
                                  perturbed.forces(work, global.sums.view(), global.perturbedColumn()));
        });
    }

    /// Adds the energies of the energy groups to their sums.
    void bookGroupEnergies() const {
        const GroupSums groups = global.groupSums();
        const PerturbedLaw& law = global.model.energyGroups.law;
        for (int zone = 0; zone < atoms.grid().zones; ++zone) {
            BookPairs book{pairs.pairInput(Zone{zone}), groups, Device::queues ? 8 : 1}; // A GPU needs more threads.
            book.in.law = law.plain;
            global.device.forEach(book.count(), book);
        }
        const BondedTerms terms = bonded.view(atoms.particles());
        global.device.forEach(terms.count, BookListedPairs{terms, groups});
        if (perturbed.itemCount() == 0) return;
        BookPerturbedPairs book{perturbed.forces({}, {}, 0), groups};
        book.forces.law = law;
        global.device.forEach(perturbed.itemCount(), book);
    }

    PmeAtoms pmeAtoms(int pass) const {
        const Particles particles = slow.particles();
        return {.count = atoms.slotCount(),
                .xq = particles.xq,
                .f = particles.f,
                .key = global.model.atoms.perturbed.empty() ? particles.type : particles.atomOf,
                .amounts = global.meshAmounts(pass),
                .cell = particles.cell};
    }

    /// Returns each atom's number on this rank, or -1, if force terms may ask for it.
    std::vector<int> findHomeAtoms() const {
        if (global.forces.terms.empty() || !domain.hasHalo) return {};
        std::vector<int> index(global.model.atoms.size(), -1);
        for (int atom = 0; atom < domain.homeCount; ++atom) index[domain.globalIndex[atom]] = atom;
        return index;
    }

    const GlobalState<Device>& global;
    const Domain domain;
    AtomArrays<Device> atoms{global.device,
                             global.model,
                             domain,
                             global.sums.exact,
                             global.coupling.view().cell,
                             global.status.data(),
                             &global.coupling.view().state->batchStart};
    SlowArrays<Device> slow{global.device, atoms, global.model.input.parameters.mtsFactor};
    PairArrays<Device> pairs{global.device, global.types, atoms, domain.atoms};
    BondedArrays<Device> bonded{global.device, domain.bonded, global.model.input.parameters.tableReach()};
    PerturbedArrays<Device> perturbed{global.device, global.model, domain, pairs, global.lambda};
    SiteArrays<Device> sites{global.device, domain.sites, atoms, global.sums};
    UpdateArrays<Device> update{global.device, domain.constraints, global.sums};
    ArrayOn<Device, int> homeIndex{global.device, "home atoms' numbers", findHomeAtoms()};
    ArrayOn<Device, Vec3> frame{global.device, "frame", CaptureFrame::boxRows + 3 * std::int64_t{domain.homeCount}};
};

} // namespace mdmini
