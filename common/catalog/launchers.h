/* What starts the ranks, a row for each: how it is told where they go, and what it tells them. */
#pragma once

#include <stdbool.h>

/* What may hold for a launch. */
enum {
    FB_COUNTED = 1 << 0,  /* the launcher is told the number of ranks */
    FB_NODES = 1 << 1,    /* and that of the nodes */
    FB_HOSTS = 1 << 2,    /* and their names */
    FB_IN_FILE = 1 << 3,  /* which are in a file */
    FB_UNEVEN = 1 << 4,   /* the nodes differ in their number of ranks */
    FB_ONE_NODE = 1 << 5, /* the ranks must stay within a node */
    FB_MANAGED = 1 << 6,  /* it is not the user's own command, so it binds the ranks too */
    FB_CROWDED = 1 << 7,  /* there are more ranks than cores */
    FB_THREADS = 1 << 8,  /* a rank gets several cores */
    FB_IN_TURNS = 1 << 9, /* other launches have the same cores */
    FB_AS_ROOT = 1 << 10,
    FB_UNBOUND = 1 << 11 /* the library binds its own threads, near its GPU */
};

/* Words that are added if all of `when` holds, and nothing of `unless`. They may have {ranks},
 * {nodes}, {ppn}, {cores}, {file}, and the hosts as {list} or as {ranges}. */
typedef struct fb_launcher_flag {
    unsigned when, unless;
    const char *words;
} fb_launcher_flag;

typedef enum fb_rank_variable {
    FB_RANK_VARIABLE,
    FB_RANKS_VARIABLE,
    FB_LOCAL_RANK_VARIABLE,
    FB_LOCAL_RANKS_VARIABLE,
    FB_RANK_VARIABLES
} fb_rank_variable;

typedef struct fb_launcher_row {
    const char *name;
    const char *bare; /* the command that is known by its words, and gets every flag if typed so */
    const char *version; /* or else a pattern for what mpirun or mpiexec --version prints */
    const fb_launcher_flag *flags;
    const char *listed, *filed; /* a {host} with its {slots}, in a list and as a line of a file */
    unsigned files_if;          /* a file is needed then too, and not only for a long list */
    const char *setting;        /* NAME=VALUE for the launcher itself, once it is told the nodes */
    const char *session;        /* names a folder that two launchers at once must not share */
    bool drops_environment;     /* ranks on other nodes do not get it */
    bool allots_cores;          /* to one launch at a time */
    const char
        *variables[FB_RANK_VARIABLES]; /* each a list, of which the first that is set counts */
    const char *sign;                  /* they count only if this is set too */
} fb_launcher_row;

/* One that may run within another comes before it, since its ranks have the variables of both. It
 * ends with a row that has no name, and stands for any other launcher. */
extern const fb_launcher_row fb_launchers[];
