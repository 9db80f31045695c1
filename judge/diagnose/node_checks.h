/* What `doctor` checks of the node that it runs on. */
#pragma once

#include "judge/findings/finding.h"
#include "results/evidence/installation.h"

void fb_check_stack(fb_findings *findings, const fb_installation *stack);
void fb_check_settings(fb_findings *findings, const fb_installation *stack);
void fb_check_locked_memory(fb_findings *findings, bool has_rdma);
void fb_check_limits(fb_findings *findings, bool has_rdma);
