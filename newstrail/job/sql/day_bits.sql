-- For `days_read`, whose bit n stands for n days ago.
CREATE OR REPLACE MACRO days_among(bits, ago, length) AS
    bit_count((bits >> greatest(ago, 0)) & ((1::HUGEINT << length) - 1));
CREATE OR REPLACE MACRO days_since_last(bits) AS CASE WHEN bits > 0 THEN bit_count((bits & -bits) - 1) END;
