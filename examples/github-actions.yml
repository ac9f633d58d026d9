name: MPI tool interfaces
on: [push, pull_request]
permissions:
  contents: read

jobs:
  mpitcheck:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - name: Install packages
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git autoconf automake libtool make g++ \
            pkg-config libboost-test-dev libcli11-dev libdw-dev libfmt-dev libpugixml-dev libtomlplusplus-dev \
            nlohmann-json3-dev libmpich-dev mpich
      - uses: actions/checkout@v4
      - name: Build
        run: |
          ./configure --with-mpi=mpich=mpicxx.mpich
          make -j"$(nproc)"
      - name: Run
        run: ./mpitcheck run --suite standard --out results
      - name: Report
        if: ${{ !cancelled() }}
        run: |
          ./mpitcheck summarize results --format markdown >> "$GITHUB_STEP_SUMMARY" || test $? != 2
          ./mpitcheck summarize results --format html > report.html || test $? != 2
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: mpitcheck
          path: |
            report.html
            results/results.json
            results/junit.xml
