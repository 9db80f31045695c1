# shellcheck shell=bash
# Sourced by the scripts that install from conda-forge.

conda_tool() {
    command -v micromamba || command -v mamba || command -v conda
}

# conda_install PREFIX ARGUMENT...: makes the environment, or adds to it.
conda_install() {
    local prefix=$1 tool action=create
    shift
    tool=$(conda_tool) || {
        echo "none of micromamba, mamba and conda is on PATH; micromamba is one file and needs no root: https://mamba.readthedocs.io" >&2
        return 3
    }
    [[ -d $prefix/conda-meta ]] && action=install
    "$tool" "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
}
