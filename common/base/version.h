#pragma once

#define FB_VERSION "0.1.0"
