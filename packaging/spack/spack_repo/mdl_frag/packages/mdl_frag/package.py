"""Builds the main branch of the checkout that this file is in. docs/install.md has the commands."""

from pathlib import Path
from typing import List

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class MdlFrag(CMakePackage):  # type: ignore[misc]
    """Compiler and threaded MPI runtime for fragmented programs."""

    git = Path(__file__).resolve().parents[6].as_uri()
    version("main", branch="main")

    variant("hdf5", default=True, description="Save and load fields as HDF5")
    variant("python", default=True, description="Build Python modules with mdl-fragc --python")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    conflicts("%gcc@:11", msg="mdl-frag needs C++20")
    depends_on("cmake@3.22:", type="build")
    for headers_only in ("cli11", "nlohmann-json", "tomlplusplus", "xxhash"):
        depends_on(headers_only, type="build")
    for library in ("boost+context", "elfutils", "fmt", "hwloc", "intel-tbb@2021:", "isl"):
        depends_on(library)
    depends_on("mpi", type=("build", "link", "run"))
    depends_on("binutils", type=("build", "run"))
    depends_on("hdf5@1.10.5: ~mpi", when="+hdf5")
    depends_on("python@3.11:", when="+python", type=("build", "run"))
    depends_on("py-numpy", when="+python", type="run")

    def cmake_args(self) -> List[str]:
        return [
            # mdl-fragc goes on to use these, and Spack's wrappers work only during a build.
            self.define("CMAKE_C_COMPILER", self["c"].cc),
            self.define("CMAKE_CXX_COMPILER", self["cxx"].cxx),
            self.define("MDLFRAG_TESTS", False),
            self.define_from_variant("MDLFRAG_HDF5", "hdf5"),
            self.define_from_variant("MDLFRAG_PYTHON_MODULES", "python"),
        ]
