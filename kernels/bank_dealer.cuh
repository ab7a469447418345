// This file deals a block's work out to its lanes by the banks of shared memory.
#pragma once

#include "kernels/warp.cuh"

namespace mdmini::kernels {

/// A BankDealer lies in shared memory. It takes items that each work on a word there, or at fixed offsets from it,
/// and gives every lane those whose word is in the lane's own bank. So a warp's accesses do not wait for each other,
/// where a random choice of items would take 3.5 turns. Only the surplus of the fullest banks goes to any lane.
/// All threads of the block must call `start` and `forEach`.
template <int Room> class BankDealer {
public:
    /// Prepares for at most `count` items, which are numbered from 0.
    __device__ void start(int count) {
        if (threadIdx.x <= warpLanes) taken_[threadIdx.x] = 0;
        if (threadIdx.x == 0) ownPlaces_ = std::min(roundUp(count, warpLanes) + warpLanes, Room);
        __syncthreads();
    }

    __device__ void add(int number, int word, Float4 item) {
        const int bank = word % warpLanes;
        int place = atomicAdd(&taken_[bank], 1) * warpLanes + bank;
        if (place >= ownPlaces_) place = ownPlaces_ + atomicAdd(&taken_[warpLanes], 1);
        cards_[place] = {static_cast<short>(number), static_cast<short>(word)};
        items_[number] = item;
    }

    /// Calls `visit(word, item)` for each item, in an order that depends on timing.
    template <class Visit> __device__ void forEach(Visit visit) const {
        __syncthreads();
        const int surplus = ownPlaces_, end = surplus + taken_[warpLanes], filled = warpLanes * taken_[laneIndex()];
#pragma unroll 1
        for (int place = threadIdx.x; place < end; place += blockDim.x) {
            if (place >= filled && place < surplus) continue;
            const Card card = cards_[place];
            visit(card.word, Float4(items_[card.number]));
        }
        __syncthreads();
    }

private:
    struct alignas(4) Card {
        short number, word;
    };

    std::array<Float4, Room> items_;
    std::array<Card, 2 * Room> cards_;     // a row for each round with a card for each bank, and then the surplus
    std::array<int, warpLanes + 1> taken_; // by each bank, and by the surplus
    int ownPlaces_;
};

} // namespace mdmini::kernels
