---
- name: Scan
  import_tasks: run.yml
  vars:
    _ocp_fix_arguments: >-
      scan --output=json --fail-on={{ ocp_fix_fail_on | quote }}
      {{ _ocp_fix_selection_options }} {{ _ocp_fix_scan_options | default('') }}

- name: Show the findings
  debug:
    msg: "{{ _ocp_fix_lines.splitlines() or 'No findings.' }}"
  vars:
    _ocp_fix_lines: |-
      {% for finding in _ocp_fix_report.findings %}
      {{ finding.severity }}{{ ', blocker' if finding.blocks_upgrade else '' }}: {{ finding.id }} on {{ finding.subject }}: {{ finding.summary }}
      {% endfor %}
      {% for gap in _ocp_fix_report.not_checked %}
      {{ 'not checked' if gap.failed else 'left out' }}: {{ gap.subject }}: {{ gap.reason }}
      {% endfor %}

- name: Stop at blockers
  fail:
    msg: >-
      Blocked by {{ _ocp_fix_blockers | join(', ') }}. Read about each with `ocp-fix explain ID`,
      and see its fix with remediate.yml --check -e ocp_fix_only={{ _ocp_fix_blockers | join(',') }}
  vars:
    _ocp_fix_blockers: "{{ _ocp_fix_report.findings | selectattr('blocks_upgrade') | map(attribute='id') | list | unique }}"
  when:
    - _ocp_fix_is_preflight | default(false)
    - _ocp_fix_blockers | length > 0

- name: Stop at severe findings
  fail:
    msg: >-
      There are findings of severity {{ ocp_fix_fail_on }} or worse, listed above.
      Fix them with remediate.yml, or accept them with ocp_fix_skip.
  when: _ocp_fix_ran.rc == 1

- name: Stop at what was not checked
  fail:
    msg: >-
      The scan is incomplete, so it cannot vouch for
      {{ _ocp_fix_report.not_checked | selectattr('failed') | map(attribute='subject') | list | unique | join(', ') }}.
      Deal with the reasons above, and run this again.
  when: not _ocp_fix_report.complete
