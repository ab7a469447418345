// The kernels as the host calls them. Each call queues work and returns.
#pragma once

#include "queue.h"

#include "forces/bonded/bonded_terms.h"
#include "forces/pairs/pair_terms.h"
#include "forces/pairs/search.h"
#include "forces/pme/pme_atoms.h"
#include "physics/lincs_shake.h"

namespace mdmini::kernels {

// The operations of step/, a thread per item (operations.cuh). Each .cu file instantiates its own.
template <class Op> void forEach(Queue queue, int count, const Op& op);
template <class Op> void sum(Queue queue, int count, const Op& op, const GlobalSums& sums, int column);
/// A block per item. A negative `column` discards what `op` returns.
template <class Op> void forEachTeam(Queue queue, Teams teams, const Op& op, const GlobalSums& sums, int column);

struct SortJob {
    const unsigned* keys;
    const int* values;
    unsigned* sortedKeys;
    int* sortedValues;
    int count, keyBits;
};

/// Stable. With no `scratch` it only sets `scratchBytes`.
cudaError_t sortPairs(Queue queue, const SortJob& job, void* scratch, std::size_t& scratchBytes);

void search(Queue queue, const SearchInput& input);
void prune(Queue queue, const Particles& particles, const PairLists& lists);

// A null ledger selects the variant without energies and virial.
void addPairForces(Queue queue, const PairInput& input, const GlobalSums* sums);
void addBondedForces(Queue queue, const BondedTerms& terms, const GlobalSums* sums);

/// The mesh cut into bricks, and the atoms that were in each at the last search. A block takes a brick.
struct Bricks {
    static constexpr int edge = 8;       // mesh cells
    static constexpr int tileWidth = 16; // mesh points that a block keeps in shared memory, per axis
    /// Per axis: the cells whose atoms touch only the tile. Those beyond the brick's are for atoms that move.
    MD_HD static constexpr int tileCells(int order) { return tileWidth + 1 - order; }

    IVec3 meshSize;   // as stored
    const int* start; // in `atoms`; one more than there are bricks
    const int* atoms;

    MD_HD IVec3 counts() const {
        return {divideUp(meshSize.x, edge), divideUp(meshSize.y, edge), divideUp(meshSize.z, edge)};
    }
    MD_HD int count() const { return counts().x * counts().y * counts().z; }
};

struct PmeView {
    PmePart part;
    PmeAtoms source;
    Bricks bricks;

    float unit; // every share of a charge is rounded to a multiple of this
    const float* inverseModuli;
    float* density; // zero between steps
    Complex* modes;
    const float* potential;
};

/// Gives each atom its brick as a key, and its index as a value. Atoms with nothing to spread come after the last
/// brick.
void keyBricks(Queue queue, const PmeView& mesh, unsigned* keys, int* atoms);
void spread(Queue queue, const PmeView& mesh);
/// Whether `solve` itself transforms along x, there and back.
bool solvesLines(const PmeSettings& settings);
/// Also clears the density for the next step.
void solve(Queue queue, const PmeView& mesh, const GlobalSums* sums);
void gather(Queue queue, const PmeView& mesh);

} // namespace mdmini::kernels
