from spack_repo.builtin.build_systems.generic import Package

from spack.package import depends_on, find, install, license, mkdirp, version, which


class CollectivesMpi(Package):
    """MPI for Java programs, with the API of Open MPI's Java bindings. Install it from a checkout with spack dev-build."""

    # The source is the checkout, so there is nothing to fetch.
    has_code = False

    license("Apache-2.0")

    version("0.1.0")

    depends_on("java@25:", type=("build", "run"))
    depends_on("maven@3.8:", type="build")
    depends_on("ucx@1.13: +thread_multiple", type="run")

    def install(self, spec, prefix):
        # The jar then holds no UCX, since the site's is built for its network.
        which("mvn", required=True)(
            "--batch-mode",
            "-Dquick",
            "-Dmaven.test.skip",
            "-Ducx.unbundled=true",
            "--projects=collectives-mpi",
            "--also-make",
            "clean",
            "package",
            "dependency:copy-dependencies",
            "-DincludeScope=runtime",
        )
        mkdirp(prefix.lib)
        install(f"collectives-mpi/target/collectives-mpi-{spec.version}.jar", prefix.lib)
        install("collectives-mpi/target/dependency/*.jar", prefix.lib)

    def setup_run_environment(self, env):
        for jar in find(self.prefix.lib, "*.jar"):
            env.prepend_path("CLASSPATH", jar)
        env.set("COLLECTIVES_UCX_HOME", self.spec["ucx"].prefix)
