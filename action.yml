name: libdoctor
description: Fails the job if a built library or program will not load, and shows why in code scanning.

inputs:
  targets:
    description: Files, directories, packages or images, one to a line. Patterns such as dist/*.whl are expanded.
    required: true
  fail-on:
    description: error, warning or never. By default libdoctor.toml decides, or else it is error.
  options:
    description: More options of `libdoctor check`, one to a line, such as --policy=manylinux_2_28.
  upload-sarif:
    description: "Whether to send the report to code scanning, which needs the permissions security-events: write and actions: read."
    default: "true"
  category:
    description: Tells this report from others of the same commit.
    default: libdoctor

outputs:
  sarif-file:
    description: Where the report lies.
    value: ${{ steps.gate.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action"'
      env:
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_OPTIONS: ${{ inputs.options }}
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.gate.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.gate.outputs.sarif-file }}
        category: ${{ inputs.category }}
