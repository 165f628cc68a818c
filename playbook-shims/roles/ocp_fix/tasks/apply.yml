---
# Applies the fixes that _ocp_fix_fix_options select.
- name: Preview
  include_tasks: preview.yml
  when: ansible_check_mode

- name: Apply
  import_tasks: run.yml
  vars:
    _ocp_fix_arguments: apply {{ '--dry-run' if ansible_check_mode else '--yes' }} --output=json {{ _ocp_fix_apply_options }}

- name: Show the outcome
  debug:
    msg: "{{ _ocp_fix_lines.splitlines() or 'Nothing to fix.' }}"
  vars:
    _ocp_fix_lines: |-
      {% for fix in _ocp_fix_report.fixes %}
      {{ fix.outcome }}: {{ fix.id }} on {{ fix.subjects | join(', ') }}
      {% for reason in fix.reasons %}
        {{ reason }}
      {% endfor %}
      {% endfor %}
      {% if _ocp_fix_report.refusal %}
      refused: {{ _ocp_fix_report.refusal }}
      {% endif %}
      {% if _ocp_fix_report.changed %}
      To take it back: ocp-fix undo {{ _ocp_fix_report.run }}
      {% endif %}
  changed_when: _ocp_fix_report.changed or 'shown' in _ocp_fix_report.fixes | map(attribute='outcome') | list

- name: Stop at a fix that did not succeed
  fail:
    msg: >-
      Not every fix succeeded; the reasons are above.
      {% if _ocp_fix_report.loosened %}Settings are still loosened on {{ _ocp_fix_report.loosened | join(', ') }}.{% endif %}
      {% if _ocp_fix_report.run %}Once they are dealt with: ocp-fix resume {{ _ocp_fix_report.run }}{% endif %}
  when: not _ocp_fix_report.ok
