-- No browser asks for robots.txt. Browsers do poll feeds, so those prove nothing.
UPDATE staged SET reason = 'bot', detail = 'asked for robots.txt'
FROM (SELECT DISTINCT address, agent, time::DATE AS day FROM staged WHERE robots) AS asking
WHERE reason ISNULL AND NOT robots
    AND staged.address = asking.address AND staged.agent = asking.agent AND staged.time::DATE = asking.day
