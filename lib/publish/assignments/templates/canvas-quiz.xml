<?xml version="1.0" encoding="UTF-8"?>
{% macro material(html) %}
<material><mattext texttype="text/html">{{ linked("<div>" ~ html ~ "</div>") }}</mattext></material>
{% endmacro %}
{% macro field(label, entry) %}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{% endmacro %}
{% set types = {"numbers": "numerical", "essay": "essay", "choice": "multiple_choice"} %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ quiz }}" title="{{ work.title }}">
<qtimetadata>{{ field("cc_maxattempts", 1) }}</qtimetadata>
<section ident="root_section">
{% for pool in pools %}
{% set group = quiz ~ "_" ~ loop.index %}
<section ident="{{ group }}" title="{{ pool.title }}">
<selection_ordering>
  <selection>
    <selection_number>1</selection_number>
    <selection_extension><points_per_item>{{ pool.points | decimal }}</points_per_item></selection_extension>
  </selection>
</selection_ordering>
{% for entry in pool.entries %}
<item ident="{{ group }}_{{ entry.code or 'only' }}" title="{{ pool.title }}{{ ', version ' ~ entry.code if entry.code else '' }}">
  <itemmetadata><qtimetadata>
    {{ field("question_type", types[pool.kind] ~ "_question") }}
    {{ field("points_possible", pool.points | decimal) }}
  </qtimetadata></itemmetadata>
  <presentation>
    {{ material(entry.text) }}
    {% if entry.choices %}
    <response_lid ident="response1" rcardinality="Single"><render_choice>
      {% for text, _, _ in entry.choices %}
      <response_label ident="{{ 100 + loop.index }}">{{ material(text) }}</response_label>
      {% endfor %}
    </render_choice></response_lid>
    {% else %}
    <response_str ident="response1" rcardinality="Single">
      <render_fib fibtype="{{ 'Decimal' if entry.parts else 'String' }}"><response_label ident="answer1"/></render_fib>
    </response_str>
    {% endif %}
  </presentation>
  <resprocessing>
    <outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
    {% for _ in entry.choices %}
    <respcondition continue="Yes">
      <conditionvar><varequal respident="response1">{{ 100 + loop.index }}</varequal></conditionvar>
      <displayfeedback feedbacktype="Response" linkrefid="{{ 100 + loop.index }}_fb"/>
    </respcondition>
    {% endfor %}
    {% for _, _, is_right in entry.choices %}
    {% if is_right %}
    <respcondition continue="No">
      <conditionvar><varequal respident="response1">{{ 100 + loop.index }}</varequal></conditionvar>
      <setvar action="Set" varname="SCORE">100</setvar>
    </respcondition>
    {% endif %}
    {% endfor %}
    {% for part in entry.parts %}
    <respcondition continue="No">
      <conditionvar><or>
        <varequal respident="response1">{{ part.right.value | decimal }}</varequal>
        <and>
          <vargte respident="response1">{{ part.right.low | decimal }}</vargte>
          <varlte respident="response1">{{ part.right.high | decimal }}</varlte>
        </and>
      </or></conditionvar>
      <setvar action="Set" varname="SCORE">100</setvar>
    </respcondition>
    {% endfor %}
    {# Canvas gives full marks for every number that a condition names, so the slips share one reply. #}
    {% set has_slips = entry.parts and entry.parts[0].slips %}
    {% if not entry.choices %}
    <respcondition continue="No">
      <conditionvar><other/></conditionvar>
      {% if has_slips %}
      <displayfeedback feedbacktype="Response" linkrefid="general_incorrect_fb"/>
      {% endif %}
    </respcondition>
    {% endif %}
  </resprocessing>
  {% for _, reply, _ in entry.choices %}
  <itemfeedback ident="{{ 100 + loop.index }}_fb"><flow_mat>{{ material(reply) }}</flow_mat></itemfeedback>
  {% endfor %}
  {% if has_slips %}
  <itemfeedback ident="general_incorrect_fb"><flow_mat>{{ material(slips(entry.parts[0])) }}</flow_mat></itemfeedback>
  {% endif %}
</item>
{% endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
