/* The fabric under each series of links. */
#pragma once

#include "network/fabric.h"
#include "results/evidence/evidence.h"

/* The sweeps that went through the same ports. The fabric's ends are the cluster's nodes. */
struct fb_rail {
    fb_fabric fabric;
    const char *device;  /* that carried them; "" if unknown, or a list */
    char **names;        /* of the ends */
    bool *present;       /* by node: a sweep ran there */
    double *pcie_shares; /* by node: how much of its line rate its PCIe link can carry; or NaN */
};

/* For every series of links, and every log of two nodes. */
void fb_open_rails(fb_evidence *evidence);
void fb_free_rails(fb_evidence *evidence);

/* That node's port on the rail, or NULL. */
const fb_subject *fb_port_on(const fb_evidence *evidence, const fb_rail *rail, uint32_t node);
