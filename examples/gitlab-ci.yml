# A job for the .gitlab-ci.yml of an MPI library's own repository.
# The CI/CD variable FENCEPOST_URL is the git URL of fencepost.
fencepost:
  image: debian:12
  parallel: 2
  script:
    - apt-get update && apt-get install -y build-essential cmake git python3-venv
    - ./configure --prefix=/opt/mpi && make -j"$(nproc)" install
    - python3 -m venv /opt/venv && /opt/venv/bin/pip install "git+$FENCEPOST_URL"
    - printf '[stack.ours]\nprefix = "/opt/mpi"\n' > fencepost.toml
    - /opt/venv/bin/fencepost run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out fencepost-results
  artifacts:
    when: always
    paths: [fencepost-results]
    reports:
      junit: fencepost-results/junit.xml
