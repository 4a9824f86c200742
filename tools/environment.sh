# shellcheck shell=bash
# Installs environment.yml into the cache folder and puts it on the PATH. Sourced by ./dev.

# Prints the path of micromamba, mamba or conda, installing micromamba if there is none.
find_conda() {
  local own=$METASYNC_CACHE/bin/micromamba
  if type -P micromamba || type -P mamba || type -P conda; then
    return
  fi
  if [[ ! -x $own ]]; then
    local platform=linux-64 unpacked
    [[ $(uname -m) == x86_64 ]] || platform=linux-$(uname -m)
    echo "Installing micromamba into $METASYNC_CACHE" >&2
    unpacked=$(mktemp -d -p "$METASYNC_CACHE")
    if ! curl -fsSL "https://micro.mamba.pm/api/micromamba/$platform/latest" |
      tar -xj -C "$unpacked" bin/micromamba; then
      rm -r "$unpacked"
      echo "Cannot install micromamba. Put micromamba, mamba or conda on the PATH." >&2
      return 1
    fi
    mkdir -p "$METASYNC_CACHE/bin"
    mv "$unpacked/bin/micromamba" "$own"
    rm -r "$unpacked"
  fi
  echo "$own"
}

# True if the last install had every line of the file. Checkouts share the environment, so one
# that asks for less than is there must not set off an install.
is_installed() {
  [[ -f $CONDA_PREFIX/installed.yml ]] && ! grep -qvxFf "$CONDA_PREFIX/installed.yml" "$1"
}

# Updates in place, since other checkouts may be running programs from the environment.
install_environment() (
  exec 9>"$METASYNC_CACHE/env.lock"
  flock 9
  is_installed "$1" && return
  local action=create
  [[ -d $CONDA_PREFIX/conda-meta ]] && action=update
  echo "Installing the tools of environment.yml into $CONDA_PREFIX" >&2
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true PIP_ROOT_USER_ACTION=ignore PIP_NO_CACHE_DIR=1 \
    "$METASYNC_CONDA" env "$action" --quiet --prefix "$CONDA_PREFIX" --file "$1" >&2
  cp "$1" "$CONDA_PREFIX/installed.yml"
)

enter_environment() {
  local checkout=$1
  METASYNC_CACHE=$(realpath -m "${METASYNC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/metasync}")
  mkdir -p "$METASYNC_CACHE"
  METASYNC_CONDA=$(find_conda)
  export METASYNC_CACHE METASYNC_CONDA
  export MAMBA_ROOT_PREFIX=$METASYNC_CACHE/mamba CONDA_PKGS_DIRS=$METASYNC_CACHE/mamba/pkgs
  export MAMBA_REGISTER_ENVS=false CONDA_REGISTER_ENVS=false
  export CONDA_PREFIX=$METASYNC_CACHE/env
  is_installed "$checkout/environment.yml" || install_environment "$checkout/environment.yml"

  export PATH=$CONDA_PREFIX/bin:$PATH JAVA_HOME=$CONDA_PREFIX/lib/jvm
  export PYTHONPATH=$checkout/tests PYTHONNOUSERSITE=1
  # With relative paths in its keys, ccache serves every checkout.
  export CCACHE_DIR=$METASYNC_CACHE/ccache CCACHE_BASEDIR=$checkout CCACHE_NOHASHDIR=1
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  # Otherwise the AWS SDK looks for credentials on the network.
  export AWS_EC2_METADATA_DISABLED=true
}
