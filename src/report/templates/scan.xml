{% macro counts(cases, more=[]) %}
tests="{{ cases | length }}"
{%- for name, outcome in [("failures", "failure"), ("errors", "error")] + more %} {{ name }}="{{ cases | selectattr("outcome", "eq", outcome) | list | length }}"{% endfor %}
{% endmacro %}
{% macro body(case) %}
{% for line in case.lines %}
{{ line }}
{% endfor %}
{% endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ocp-fix" {{ counts(cases) }}>
{% for id, cases in suites %}
  <testsuite name="{{ id }}" {{ counts(cases, [("skipped", "skipped")]) }} time="0" timestamp="{{ timestamp }}">
    <properties>
    {% for source in sources %}
      <property name="{{ source.label }}" value="{{ source.text }}"/>
    {% endfor %}
    </properties>
  {% for case in cases %}
    <testcase classname="{{ id }}" name="{{ case.name }}" time="0">
    {%- if case.outcome == "skipped" -%}
      <skipped message="{{ case.message }}"/>
    {%- elif case.outcome -%}
      <{{ case.outcome }} type="{{ case.kind }}" message="{{ case.message }}">{{ body(case) }}</{{ case.outcome }}>
    {%- elif case.lines -%}
      <system-out>{{ body(case) }}</system-out>
    {%- endif -%}
    </testcase>
  {% endfor %}
  </testsuite>
{% endfor %}
</testsuites>
