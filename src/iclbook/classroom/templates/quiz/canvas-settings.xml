<?xml version="1.0" encoding="UTF-8"?>
<quiz identifier="{{ name }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
<title>{{ bank.title }}</title>
<description>&lt;p&gt;The numbers are your own, and they change from one question to the next, so read each afresh. An answer counts if it is right to three significant figures.&lt;/p&gt;</description>
<quiz_type>assignment</quiz_type>
<points_possible>{{ bank.points }}</points_possible>
<shuffle_answers>true</shuffle_answers>
<scoring_policy>keep_highest</scoring_policy>
<allowed_attempts>1</allowed_attempts>
<hide_results>always</hide_results>
<show_correct_answers>true</show_correct_answers>
<available>false</available>
</quiz>
