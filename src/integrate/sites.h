// These operations place virtual sites, and hand their forces to their parents. Both go level by level.
#pragma once

#include "atoms/particles.h"
#include "model/site_table.h"

namespace mdmini {

/// A SiteLevel is virtual sites that can be handled at once, since none is built from another of them.
struct SiteLevel {
    Particles particles;
    const VirtualSite* sites;
    const SiteParent* parents;

    /// Returns the position of a site's k-th parent relative to its first, or zero if it has no such parent.
    MD_HD Vec3 arm(const VirtualSite& site, int k) const {
        if (k >= site.parents.size()) return {};
        return particles.cell->box.nearestImage(particles.position(parent(site, k).atom) -
                                                particles.position(parent(site, 0).atom));
    }
    MD_HD SiteArms arms(const VirtualSite& site) const { return {arm(site, 1), arm(site, 2), arm(site, 3)}; }
    MD_HD const SiteParent& parent(const VirtualSite& site, int k) const { return parents[site.parents.begin + k]; }
};

/// Puts a site where its parents' positions say.
struct PlaceSites : SiteLevel {
    MD_HD void operator()(int index) const {
        const VirtualSite& site = sites[index];
        Vec3 offset = site.isMean ? Vec3{} : site.rule.place(arms(site));
        for (int k = 1; site.isMean && k < site.parents.size(); ++k) offset += parent(site, k).weight * arm(site, k);
        Float4& xq = particles.xq[particles.slotOf[site.atom]];
        const Vec3 move = particles.position(parent(site, 0).atom) - xq.xyz() + offset;
        xq = pack(xq.xyz() + particles.cell->box.nearImage(move), xq.w); // stays in the image that the pair list knows
    }
};

/// Hands a site's force to its parents. Returns the change in the virial, which is zero for linear constructions.
struct ShareSiteForces : SiteLevel {
    MD_HD Tensor operator()(int index) const {
        const VirtualSite& site = sites[index];
        Float4& stored = particles.f[particles.slotOf[site.atom]];
        const Vec3 force = stored.xyz();
        stored = {};
        const auto give = [&](int k, Vec3 share) {
            if (k < site.parents.size()) particles.addForce(particles.slotOf[parent(site, k).atom], share);
        };
        if (site.isMean) {
            for (int k = 0; k < site.parents.size(); ++k) give(k, parent(site, k).weight * force);
            return {};
        }

        const SiteArms r = arms(site), share = site.rule.share(r, force);
        give(0, force - share.j - share.k - share.l);
        give(1, share.j);
        give(2, share.k);
        give(3, share.l);
        Tensor virial{};
        addVirial(virial, r.j, share.j);
        addVirial(virial, r.k, share.k);
        addVirial(virial, r.l, share.l);
        addVirial(virial, site.rule.place(r), -force);
        return virial;
    }
};

} // namespace mdmini
