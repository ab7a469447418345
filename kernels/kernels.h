// The kernels as the host calls them. Each call queues work on a stream and returns.
#pragma once

#include <cuda_runtime_api.h>

#include "step/bonded_terms.h"
#include "step/mesh_source.h"
#include "step/pair_terms.h"
#include "step/search.h"

namespace mdmini::kernels {

// The operations of step/, a thread per item (operations.cuh). Each .cu file instantiates its own.
template <class Op> void forEach(cudaStream_t stream, int count, const Op& op);
template <class Op> void sum(cudaStream_t stream, int count, const Op& op, const Ledger& ledger, int column);
/// A block per item. A negative `column` discards what `op` returns.
template <class Op> void forEachTeam(cudaStream_t stream, int count, const Op& op, const Ledger& ledger, int column);

struct SortJob {
    const unsigned* keys;
    const int* values;
    unsigned* sortedKeys;
    int* sortedValues;
    int count, keyBits;
};

/// Stable. With no `scratch` it only sets `scratchBytes`.
cudaError_t sortPairs(cudaStream_t stream, const SortJob& job, void* scratch, std::size_t& scratchBytes);

void search(cudaStream_t stream, const SearchInput& input);
void prune(cudaStream_t stream, const Particles& particles, const PairLists& lists);

/// The shared memory that a block of the pair kernel needs.
std::size_t pairSharedBytes(int typeCount);

// A null ledger selects the variant without energies and virial.
void addPairForces(cudaStream_t stream, const PairInput& input, const Ledger* ledger);
void addBondedForces(cudaStream_t stream, const BondedTerms& terms, const Ledger* ledger);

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

struct MeshView {
    MeshPart part;
    MeshSource source;
    Bricks bricks;

    const float* inverseModuli;
    float* density; // zero between steps
    Complex* modes;
    const float* potential;
};

/// Gives each atom its brick as a key, and its index as a value. Atoms with nothing to spread come after the last
/// brick.
void keyBricks(cudaStream_t stream, const MeshView& mesh, unsigned* keys, int* atoms);
void spread(cudaStream_t stream, const MeshView& mesh);
/// Also clears the density for the next step.
void solve(cudaStream_t stream, const MeshView& mesh, const Ledger* ledger);
void gather(cudaStream_t stream, const MeshView& mesh);

/// Loads one kernel on the current device, which shows whether the program has code for it.
cudaError_t probeDeviceCode();

} // namespace mdmini::kernels
