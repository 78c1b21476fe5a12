<?xml version="1.0" encoding="UTF-8"?>
{# One test case per gate, in the order given. #}
{% import "verdict.html" as verdict with context %}
{% set v = views.gates %}
{% set totals -%}
tests="{{ results.gates | length }}" failures="{{ v.counts.get("failed", 0) }}" errors="0" skipped="{{ v.set_aside }}"
{%- endset %}
{% macro outcome(gate) %}
{% if gate.compared is not none %}
{{ "The change" if gate.change else "The figure" }}{% if gate.where %} for {{ gate.where }}{% endif %} is {{ gate | gate_figure }}
{%- if gate | gate_interval %} (95% interval {{ gate | gate_interval }}){% endif %}.{{ " " if gate.reason or gate.is_close }}
{%- endif %}{{ verdict.remark(gate) }}
{%- endmacro %}
<testsuites name="reportgen" {{ totals }}>
  <testsuite name="{{ results.title }}" {{ totals }} time="0" timestamp="{{ results.provenance.created.isoformat()[:19] }}">
{% for gate in results.gates %}
    <testcase classname="reportgen.{{ model.info.name }}" name="{{ gate.text }}" time="0">
{% if gate.status == "failed" %}
      <failure type="gate" message="{{ outcome(gate) }}">Required: {{ gate.description }}. {{ outcome(gate) }}</failure>
{% elif gate.status == "passed" %}
      <system-out>Required: {{ gate.description }}. {{ outcome(gate) }}</system-out>
{% else %}
      <skipped message="{{ verdict.STATUS[gate.status] }}. {{ verdict.remark(gate) }}"/>
{% endif %}
    </testcase>
{% endfor %}
  </testsuite>
</testsuites>
