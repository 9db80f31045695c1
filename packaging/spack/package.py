"""A recipe for Spack 1.0 or later. Put it in a repository as packages/fabricbench/package.py, and run
`spack dev-build fabricbench@0.1.0` in the unpacked source."""

from spack_repo.builtin.build_systems.makefile import MakefilePackage

from spack.package import depends_on, license, variant, version


class Fabricbench(MakefilePackage):
    """OSU-style communication benchmarks that prove their transport and validate their data."""

    manual_download = True

    license("BSD-3-Clause")
    version("0.1.0")

    variant("cuda", default=False, description="Device buffers and the GPU benchmarks")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi")
    depends_on("ucx@1.12:", type=("build", "run"))
    depends_on("hwloc@2:")
    depends_on("jansson@2.13:")
    depends_on("libyaml")
    depends_on("gnuplot@5.2:", type="run")
    depends_on("cuda@12:", type="build", when="+cuda")

    @property
    def build_targets(self) -> list[str]:
        cuda = self.spec["cuda"].prefix if self.spec.satisfies("+cuda") else ""
        return [f"MPICC={self.spec['mpi'].mpicc}", f"UCX_HOME={self.spec['ucx'].prefix}", f"CUDA_HOME={cuda}"]

    @property
    def install_targets(self) -> list[str]:
        return [*self.build_targets, f"PREFIX={self.prefix}", "install"]
